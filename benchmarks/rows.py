"""One measurement beside its peers, and how figures are written."""

from dataclasses import dataclass

from benchmarks.timing import Figure


@dataclass
class Row:
    work: str
    ours: Figure
    peers: dict[str, Figure]
    unit: str = "s"
    #: In the survey, the database. There the one peer is a plain cost.
    database: str = ""

    def __post_init__(self):
        self.ours = _figure(self.ours)
        self.peers = {name: _figure(theirs) for name, theirs in self.peers.items()}

    def ratios(self):
        """Each peer's figure over ours, and its name, from the best peer down."""
        return sorted((theirs.value / self.ours.value, name) for name, theirs in self.peers.items())

    def cells(self):
        """The work, our figure, the best peer's, that ratio, and the other peers."""
        first = [self.work, self._shown(self.ours)]
        if not self.peers:
            return [*first, "", "", ""]
        (least, best), *others = self.ratios()
        rest = ", ".join(f"{name} {times(ratio)}" for ratio, name in others)
        return [*first, f"{best} {self._shown(self.peers[best])}", times(least), rest]

    def _shown(self, figure):
        tail = f" (p99 {quantity(figure.p99, self.unit)})" if figure.p99 else ""
        return quantity(figure.value, self.unit) + tail


def quantity(value, unit):
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{rounded(value, 3)} {unit}".strip()


def times(ratio):
    return f"{rounded(ratio, 3 if 1 <= ratio < 10 else 2)}x"


def rounded(value, digits):
    return f"{float(f'{value:.{digits}g}'):,f}".rstrip("0").rstrip(".")


def table(header, lines):
    return "\n".join([table_line(header), "|---" * len(header) + "|", *map(table_line, lines)])


def table_line(cells):
    return f"| {' | '.join(cells)} |"


def _figure(given):
    return Figure(*given) if isinstance(given, tuple | list) else Figure(float(given))
