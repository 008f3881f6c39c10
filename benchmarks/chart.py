"""The README's chart: a bar for each kind of work, against the fastest peer."""

import math
from html import escape

from benchmarks.rows import rounded

_SHOWN = {
    "`search`, short": "Search, 2 to 4 words",
    "`search`, long": "Search, 8 to 16 words",
    "`similar`": "Similar documents",
    "Add one, commit, search": "Add one, commit, search",
    "`pairs` at 0.8, 50,000 documents": "All pairs among 50,000",
    "`neighbors`, 10 for each of 50,000 documents": "Neighbours of 50,000",
    "Bulk index": "Bulk index",
    "Phrase": "Phrase search",
    "Open, and search 100 times": "Open, and search 100 times",
}
_ROW, _LEFT, _RIGHT = 26, 200, 600  # pixels
_STYLE = """
text { font: 13px system-ui, sans-serif; fill: #333 } line { stroke: #888 }
.ahead { fill: #14857f } .behind { fill: #c2703d }
@media (prefers-color-scheme: dark) { text { fill: #ddd } }
"""


def chart(rows):
    best = {row.work: row.ratios()[0] for row in rows if row.work in _SHOWN}
    bars = [(label, *best[work]) for work, label in _SHOWN.items() if work in best]
    ratios = [1, 2, *(ratio for _, ratio, _ in bars)]

    def place(ratio):
        share = math.log(ratio / min(ratios)) / math.log(max(ratios) / min(ratios))
        return _LEFT + round(share * (_RIGHT - _LEFT))

    level, bottom = place(1), 40 + _ROW * len(bars)
    shapes = ['<text x="8" y="20">Against the fastest peer, 700,000 passages (log scale)</text>']
    for position, (label, ratio, peer) in enumerate(bars):
        top, (left, right) = 40 + _ROW * position, sorted([level, place(ratio)])
        shapes += [
            f'<text x="8" y="{top + 14}">{label}</text>',
            f'<rect class="{"ahead" if ratio >= 1 else "behind"}" x="{left}" y="{top}" '
            f'width="{right - left}" height="18" rx="2"/>',
            f'<text x="{right + 6}" y="{top + 14}">{rounded(ratio, 2)}× {escape(peer)}</text>',
        ]
    shapes.append(f'<line x1="{level}" x2="{level}" y1="34" y2="{bottom}"/>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{bottom + 8}">'
    return "\n".join([opening, f"<style>{_STYLE}</style>", *shapes, "</svg>\n"])
