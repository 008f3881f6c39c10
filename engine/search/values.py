"""Comparing a field's values. They are all text here, so a CSV and a JSON file filter alike."""

import operator
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from fnmatch import translate
from functools import cached_property
from typing import Any

from engine.documents import storable_text
from engine.errors import InputError
from engine.search.conditions import Condition

Number = int | float
Period = tuple[datetime, datetime]  # its first and last moment

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+(?:\.\d*)?|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(?:\d\d?|\d{4,})")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)([ T].+)?)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})([ T].+)?")
_NAMED_MONTH = re.compile(r".{0,8}[A-Za-z]{3}.{0,12}\d{4}.{0,16}")
_NAMED_FORMATS = (
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%a, %d %b %Y %X %z",
)
_TICK = timedelta(microseconds=1)


class Values:
    """The distinct values of one field. What each means is worked out once, when first needed."""

    def __init__(self, texts: list[str], *, are_paths: bool = False) -> None:
        self.texts = texts
        self._are_paths = are_paths

    def passing(self, condition: Condition) -> set[int]:
        """The positions of the values that pass; for !=, of those that are equal."""
        if condition.operator in _ORDERS:
            return _positions(self._ordered(condition))
        found: set[int] = set()
        for operand in condition.operands:
            for verdicts in self._equal(operand, condition.globs):
                found |= _positions(verdicts)
        return found

    @cached_property
    def _numbers(self) -> list[Number | None]:
        return list(map(_number, self.texts))

    @cached_property
    def _day_first(self) -> bool | None:
        """Whether 03/04/2024 is in April, if any of the other dates shows it."""
        dates = [found for found in map(_YEAR_LAST.fullmatch, self.texts) if found]
        day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
        month_first = any(int(date[3]) > 12 for date in dates)
        return day_first if day_first != month_first else None

    @cached_property
    def _moments(self) -> list[datetime | None]:
        periods = (_period(text, self._day_first) for text in self.texts)
        return [period[0] if period else None for period in periods]

    def _equal(self, operand: str, globs: bool) -> Iterable[Iterable[bool]]:
        """The verdicts under each way of reading the operand."""
        yield map(operand.__eq__, self.texts)
        if operand.lower() in ("true", "false"):
            yield (text.lower() == operand.lower() for text in self.texts)
        if (number := _number(operand)) is not None:
            yield (value == number for value in self._numbers)
        with suppress(InputError):  # an ambiguous date can still be equal as text
            if period := _period(operand, self._day_first if operand[:1].isdigit() else None):
                yield (_side(moment, period) == 0 for moment in self._moments)
        patterns = _path_patterns(operand) if self._are_paths else [operand]
        if globs and (self._are_paths or not set(operand).isdisjoint("*?[")):
            yield map(bool, map(re.compile("|".join(map(translate, patterns))).match, self.texts))

    def _ordered(self, condition: Condition) -> Iterable[bool]:
        (operand,), holds = condition.operands, _ORDERS[condition.operator]
        number, period = _number(operand), _period(operand, self._day_first)
        if number is None and period is None:
            typed = zip(self.texts, self._numbers, strict=True)
            if all(n is not None or _YEAR_FIRST.fullmatch(text) for text, n in typed):
                raise InputError(
                    f"{condition.field} holds numbers or dates, and {operand!r} is neither; "
                    "write a number like 9.5 or a date like 2024-03-31"
                )
            return (holds(text, operand) for text in self.texts)
        verdicts = [
            None if value is None or number is None else holds(value, number)
            for value in self._numbers
        ]
        # A year is a number to numbers, and a period to dates.
        if period and None in verdicts:
            for at, moment in enumerate(self._moments):
                if verdicts[at] is None and moment:
                    verdicts[at] = holds(_side(moment, period), 0)
        if verdicts and verdicts.count(None) == len(verdicts):
            raise InputError(
                f"cannot compare {condition.field} with {operand}: none of its values, such as "
                f"{self.texts[0][:40]!r}, is a {'date' if number is None else 'number'}"
            )
        return map(bool, verdicts)


def _positions(verdicts: Iterable[bool]) -> set[int]:
    return {at for at, passes in enumerate(verdicts) if passes}


def _path_patterns(operand: str) -> list[str]:
    """A file or a folder: from the root or the working folder, or else at any depth."""
    path = os.path.expanduser(operand)  # noqa: PTH111
    anchored = os.path.isabs(path) or path.partition(os.sep)[0] in (".", "..")  # noqa: PTH117
    path = os.path.realpath(storable_text(path)) if anchored else f"*{os.sep}{path}"
    return [operand, path, f"{path.rstrip(os.sep)}{os.sep}*"]


def _number(text: str) -> Number | None:
    if _DECIMAL_COMMA.fullmatch(text):
        return float(text.replace(",", "."))
    if len(text) > 100 or not _NUMBER.fullmatch(text):
        return None
    text = text.replace(",", "")
    return int(text) if text.lstrip("+-").isdigit() else float(text)  # long ids stay exact


def _period(text: str, day_first: bool | None) -> Period | None:
    """A year, a month, a day or a moment."""
    if found := _YEAR_LAST.fullmatch(text):
        first, second = int(found[1]), int(found[3])
        if day_first is None and first != second and max(first, second) <= 12:
            raise InputError(
                f"the date {text} could have its day or its month first; write dates as 2024-03-31"
            )
        day, month = (
            (first, second) if first > 12 or (day_first and second <= 12) else (second, first)
        )
        text = f"{found[4]}-{month}-{day}{found[5] or ''}"
    with suppress(ValueError, OverflowError):
        if found := _YEAR_FIRST.fullmatch(text):
            start = datetime(int(found[1]), int(found[2] or 1), int(found[3] or 1))
            if found[4]:
                clock = re.sub(r"^(?=\d:)", "0", found[4][1:])
                moment = datetime.fromisoformat(f"{start.date()}T{clock}")
                return moment, moment
            if found[3]:
                return start, datetime.combine(start, datetime.max.time())
            years, month = divmod(start.month if found[2] else 12, 12)
            return start, datetime(start.year + years, month + 1, 1) - _TICK
    for layout in _NAMED_FORMATS if _NAMED_MONTH.fullmatch(text) else ():
        with suppress(ValueError):
            moment = datetime.strptime(text, layout)
            return _period((moment if moment.tzinfo else moment.date()).isoformat(), None)
    return None


def _side(moment: datetime | None, period: Period) -> int | None:
    """-1 before the period, 0 in it, 1 after. Without a zone, it is on the moment's own clock."""
    if moment is None:
        return None
    if period[0].tzinfo is None:
        moment = moment.replace(tzinfo=None)
    elif moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return (moment > period[1]) - (moment < period[0])
