"""Kill writers at random moments, then race writers and readers, on both databases."""

import argparse
import tempfile
from pathlib import Path

from tests.faults import kills, races
from tests.postgres_server import PostgresServer, find_programs

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer(find_programs(), durable=True) as server,
    ):
        places = {
            "sqlite": lambda name: (str(Path(folder, name)), None),
            "postgres": lambda name: (server.url, name),
        }
        for kind in [options.only] if options.only else places:
            place = places[kind]
            print(
                kind,
                "killed in",
                dict(kills.kill_writers(place("kills"), options.kills, options.seed)),
            )
            for round_ in range(options.kills // 10):
                kills.kill_migration(place(f"migration{round_}"), options.seed + round_)
            print(kind, dict(races.race(place("race"), options.seconds, options.seed)))
