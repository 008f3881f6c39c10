"""The command line: parse, make one library call, print.

Nothing here imports numpy or SQLAlchemy until a command runs, so that --help is quick.
"""

import gc
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage; collecting among them slows every command.
    gc.disable()
    # termdex makes no BLAS call that threads would help, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from engine.commands.app import run

    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()
