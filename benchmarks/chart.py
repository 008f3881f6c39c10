"""Draws docs/speed.svg from the table in docs/performance.md: `python -m benchmarks.chart`."""

import math
import re
from html import escape
from pathlib import Path

_DOCS = Path(__file__).parent.parent / "docs"
_SHOWN = {
    "`search`, short": "Search, 2 to 4 words",
    "`search`, long": "Search, 8 to 16 words",
    "`similar`": "Similar documents",
    "Add one, commit, search": "Add one, commit, search",
    "`pairs` at 0.8, 50,000 documents": "All pairs among 50,000",
    "`neighbors`, 10 for each of 50,000 documents": "Neighbours of 50,000",
    "Bulk index": "Bulk index",
    "Phrase": "Phrase search",
}
_ROW, _LEVEL, _DOUBLING = 26, 330, 52  # pixels
_STYLE = """
text { font: 13px system-ui, sans-serif; fill: #333 } line { stroke: #888 }
.ahead { fill: #14857f } .behind { fill: #c2703d }
@media (prefers-color-scheme: dark) { text { fill: #ddd } }
"""


def fastest_peers(table):
    """For each kind of work, the lowest ratio to another engine, and that engine."""
    fastest, work = {}, None
    for named, peer, ratio in re.findall(
        r"^\| (.*?) ?\|.*?\| (\S+).* \| ([\d.]+)x \|$", table, re.M
    ):
        work = named or work
        if peer != "termdex":
            fastest[work] = min(fastest.get(work, (math.inf, "")), (float(ratio), peer))
    return fastest


def chart(fastest):
    bottom = 40 + _ROW * len(_SHOWN)
    shapes = ['<text x="8" y="20">Against the fastest peer, 700,000 passages (log scale)</text>']
    for position, (work, label) in enumerate(_SHOWN.items()):
        (ratio, peer), top = fastest[work], 40 + _ROW * position
        end = _LEVEL + round(_DOUBLING * math.log2(ratio))
        shapes += [
            f'<text x="8" y="{top + 14}">{label}</text>',
            f'<rect class="{"ahead" if ratio >= 1 else "behind"}" x="{min(end, _LEVEL)}" y="{top}" '
            f'width="{abs(end - _LEVEL)}" height="18" rx="2"/>',
            f'<text x="{max(end, _LEVEL) + 6}" y="{top + 14}">{ratio:.2g}× {escape(peer)}</text>',
        ]
    shapes.append(f'<line x1="{_LEVEL}" x2="{_LEVEL}" y1="34" y2="{bottom}"/>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 8}">'
    return "\n".join([opening, f"<style>{_STYLE}</style>", *shapes, "</svg>\n"])


if __name__ == "__main__":
    first_table = (_DOCS / "performance.md").read_text(encoding="utf-8").split("\n## passages")[1]
    drawn = chart(fastest_peers(first_table.split("\n## ")[0]))
    (_DOCS / "speed.svg").write_text(drawn, encoding="utf-8")
