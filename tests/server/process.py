"""`termdex serve` as users run it: a process of its own, here on a free loopback port."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

_CLI = Path(__file__).parent.parent.parent / "cli.py"


@contextmanager
def serving(*arguments):
    """Gives the address. Ctrl-C must end the server quietly, with nothing logged meanwhile."""
    command = [sys.executable, _CLI, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            announced = process.stderr.readline()
            found = re.search(r"http://\S+(?=/)", announced)
            assert found, announced + process.stderr.read()
            yield found[0]
            process.send_signal(signal.SIGINT)
            logged = process.communicate(timeout=30)[1]
            assert not logged.strip(), logged
        finally:
            process.kill()
