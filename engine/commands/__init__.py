"""The command line: parse, make one library call, print.

Nothing here imports numpy or SQLAlchemy until a command runs, so that --help is quick.
"""

import gc
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    # Imports make many objects and no garbage; collecting among them slows every command.
    gc.disable()
    # termdex makes no BLAS call that threads would help, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    interrupts = []

    def interrupt(*_: object) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from engine.commands.app import run

        run(sys.argv[1:])
    except SystemExit as ended:
        if not ended.code and sys.argv[1:2] in (["search"], ["similar"]):
            # They leave nothing open, and unloading would take a twentieth of their time.
            with suppress(BrokenPipeError):
                sys.stdout.flush()
            os._exit(0)
        raise
    except (KeyboardInterrupt, Exception):
        # Inside an import or a driver, Ctrl-C can come out as any error.
        if interrupts:
            sys.exit(130)
        raise
    finally:
        gc.freeze()
