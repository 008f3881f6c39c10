"""termdex and its peers behind one interface.

All fold case, keep stop words and return the ids of the top ten. Each has a module of its own, so
that a new process can open one without the imports of the others.
"""

import shutil

K = 10


class Engine:
    """Each has `build(documents)` and `search(query)`; those with files also have `open()`."""

    def __init__(self, folder, analysis):
        self.folder, self.analysis = folder, analysis

    def settle(self):
        """What a careful user does between building and searching. It is not timed."""

    def megabytes(self):
        return sum(file.stat().st_size for file in self.folder.iterdir()) / 1e6

    def discard(self):
        shutil.rmtree(self.folder)
