"""The command line: parse, make one library call, print.

Nothing here imports numpy or SQLAlchemy until a command runs, so that --help is quick.
"""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    _stand_in_for_closed_streams()
    # Imports make many objects and no garbage; collecting among them slows every command.
    gc.disable()
    # termdex makes no BLAS call that threads would help, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    interrupts: list[bool] = []
    successes: list[bool] = []
    # The first to be registered runs last: after the others, and once all threads have ended.
    atexit.register(lambda: _exit_without_unloading() if successes else None)

    def interrupt(*_: object) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from engine.commands.app import run

        run(sys.argv[1:])
    except SystemExit as ended:
        if not ended.code:
            successes.append(True)
        raise
    except (KeyboardInterrupt, Exception):
        # Inside an import or a driver, Ctrl-C can come out as any error.
        if interrupts:
            sys.exit(130)
        raise
    finally:
        gc.freeze()


def _stand_in_for_closed_streams() -> None:
    """In this order each takes its own descriptor, which a file of ours would otherwise get."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            setattr(sys, name, os.fdopen(null, mode, encoding="utf-8", errors="backslashreplace"))


def _exit_without_unloading() -> None:
    """Freeing every module would take a twentieth of the time of a search."""
    with suppress(BrokenPipeError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(0)
