"""A folder of real HTML, the Linux documentation: termdex against Recoll, as whole processes."""

import shutil

from benchmarks.built_in import unpacked
from benchmarks.results import Unavailable
from benchmarks.timing import TERMDEX, process_seconds


def against_recoll(run):
    if not shutil.which("recollindex"):
        raise Unavailable("Recoll (Debian's recollcmd) is not installed")
    folder = (unpacked("linux-doc-6.1", run.cache) / "doc/linux-doc-6.1/html").resolve()
    scratch = run.folder()
    # On all cores, with few flushes and without its spelling dictionary.
    settings = f'topdirs = "{folder}"\nnoaspell = 1\nloglevel = 1\nidxflushmb = 200\n'
    (scratch / "recoll.conf").write_text(settings)
    ours = [*TERMDEX, "index", folder, "--db", scratch / "termdex.db"]
    for work in ("Index a folder of HTML", "The same again, unchanged"):
        theirs = process_seconds(["recollindex", "-c", scratch])
        run.row(work, process_seconds(ours), {"Recoll": theirs})
    shutil.rmtree(scratch)
