"""A folder of real HTML, the Linux documentation: termdex against Recoll, as whole processes."""

import shutil
import sys

from benchmarks.command import TERMDEX, process_seconds
from benchmarks.corpora import unpacked_packages


def against_recoll(run):
    folder = _html_folder(run)
    if folder is None:
        return
    ours, again, theirs = [], [], []
    for _ in range(run.rounds):
        scratch = run.folder()
        command = [*TERMDEX, "index", folder, "--db", scratch / "termdex.db"]
        ours.append(process_seconds(command))
        again.append(process_seconds(command))
        if shutil.which("recollindex"):
            theirs.append(_recoll_seconds(folder, scratch))
        shutil.rmtree(scratch)
    if not theirs:
        print("Recoll is not installed (Debian's recollcmd), so it is not timed", file=sys.stderr)
    run.row("Index a folder of HTML", min(ours), {"Recoll": min(theirs)} if theirs else {})
    run.row("The same again, unchanged", min(again), {"the first time": min(ours)})


def _html_folder(run):
    """It belongs with `manuals`, which is made from the same packages."""
    if run.corpus.name != "manuals":
        return None
    corpora = run.corpus.file.parent.parent
    if (corpora / "html").is_dir():
        return (corpora / "html").resolve()
    is_built_in = corpora.name.startswith("seed-")
    return unpacked_packages(corpora.parent) / "doc/linux-doc-6.1/html" if is_built_in else None


def _recoll_seconds(folder, scratch):
    """On all cores, with few flushes and without its spelling dictionary."""
    settings = f'topdirs = "{folder}"\nnoaspell = 1\nloglevel = 1\nidxflushmb = 200\n'
    (scratch / "recoll.conf").write_text(settings)
    return process_seconds(["recollindex", "-c", scratch])
