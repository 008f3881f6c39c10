"""A throwaway PostgreSQL server, for the tests and the benchmarks."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

_USUAL_PLACES = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")


def find_programs():
    """The folder that holds initdb and pg_ctl, or None."""
    on_path = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    usual = [folder for place in _USUAL_PLACES for folder in sorted(Path("/").glob(place))[::-1]]
    return next((folder for folder in on_path + usual if (folder / "pg_ctl").exists()), None)


class PostgresServer:
    """It listens only on a socket in a private folder."""

    def __init__(self, programs, *, durable):
        self._programs = programs
        self._durable = durable
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="termdex-pg-"))
        if self._user:
            shutil.chown(self.folder, self._user)
        self.url = f"postgresql://termdex@/postgres?host={self.folder}"
        self._run(
            "initdb", "-U", "termdex", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            print(
                f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'", file=settings
            )
            print(f"fsync = {'on' if self._durable else 'off'}", file=settings)
        self.control("start")
        return self

    def __exit__(self, *exception):
        try:
            self.control("stop", "-m", "immediate")
        finally:
            shutil.rmtree(self.folder)

    def control(self, *arguments):
        self._run("pg_ctl", "-w", "-l", self.folder / "log", *arguments)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, "-D", self.folder / "data", *arguments],
            user=self._user,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stderr}")
