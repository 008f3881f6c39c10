"""Small files of each format, and reading one without a database."""

import io
import zipfile
from dataclasses import dataclass

from engine.sources.options import ReadOptions
from engine.sources.reading import read_file


@dataclass
class Read:
    documents: list
    failures: list
    notes: list
    skipped: list

    @property
    def sound(self):
        assert (self.failures, self.skipped) == ([], [])
        return self.documents


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    chunks = list(read_file(str(path), ReadOptions(**options)))
    lists = ([x for c in chunks for x in getattr(c, n)] for n in ("documents", "failures", "notes"))
    return Read(*lists, [chunk.skipped for chunk in chunks if chunk.skipped])


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def pdf(*pages):
    """Without a table of offsets, which readers rebuild."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        drawn = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        page = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
        objects += [f"<<{page}{font}>>", f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream"]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
