"""Telling titles, names, units and data apart among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from foldbook.data.parsing.amounts import is_measure
from foldbook.data.parsing.dates import DATE_PATTERN
from foldbook.data.parsing.options import ReadOptions
from foldbook.data.parsing.words import GAPS, MISSING, PADDING

Row = Sequence[str]
SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 100
_NUMBER = re.compile(r"[-+−(]?[$€£¥₹]? ?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)?[-)%€]?|-?[iI]nf")
_DATE = re.compile(DATE_PATTERN)
_NO_UNIT = re.compile(r"[-–—]+|\(.*\)|\[.*\]|(?i:units?)")
_ID = re.compile(r"[\w-]*\d[\w-]*")


def is_blank(row: Row) -> bool:
    return not any(cell.strip(PADDING) for cell in row)


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, as a column's name rarely does."""
    return bool(_NUMBER.fullmatch(cell) or _DATE.match(cell))


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Later rows count for more, since titles come first."""
    votes: Counter[int] = Counter()
    for position, row in enumerate(rows):
        if not is_blank(row):
            votes[len(row)] += position + 1
    return votes.most_common(1)[0][0]


def column_names(header: Row) -> list[str]:
    """A blank name becomes `column_<position>`, and a repeated one gains `_2`, `_3`."""
    names: dict[str, None] = {}
    taken = set(header)
    for position, given in enumerate(header, 1):
        name = stem = given or f"column_{position}"
        copy = 1
        while name in names or (name != given and name in taken):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


class Corner:
    """The top left corner of a file, with missing cells made empty."""

    def __init__(self, rows: Sequence[Row], width: int, options: ReadOptions) -> None:
        self.widths = [len(row) for row in rows]
        self.width = width
        self.missing = {*MISSING, *GAPS, *options.missing}
        self.rows = [[cell.strip(PADDING) for cell in _ends(row)] for row in rows]
        self.used = [position for position, row in enumerate(self.rows) if any(row)] or [0]
        self.first = self.used[0]
        lower = [self.rows[position] for position in self.used[len(self.used) // 2 :]]
        lower = [row for row in lower if len(row) == min(width, _SAMPLE_COLUMNS)]
        columns = [[cell for cell in cells if cell not in self.missing] for cells in zip(*lower, strict=True)]
        self.filled = sum(map(bool, columns))
        self.valued = [at for at, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]

    def body(self, position: int) -> list[int]:
        return [below for below in self.used if below > position and self.widths[below] == self.width]

    def top_of_table(self) -> int:
        """The first row that is no title, note or line of group names."""
        wide = [at for at in self.used if self._is_wide(at) and not self._is_units_under_names(at)]
        full = [at for at in wide if 2 * self._names(at) > self.filled]
        top = full[0] if full else self.first
        if above := [at for at in wide if at < top and self.only_words(at)]:
            # A header in which most names are blank or the same.
            top = top if self.is_header(top) and (self._words(top) or self._names(above[-1]) == 1) else above[-1]
        for position in full[1:10]:
            fuller = self._names(position) > self._names(top)
            after_gap = position - 1 not in self.used and (fuller or not self.only_words(top))
            # The row above is a row of group names, or a title with a comma and a year.
            under_groups = position == top + 1 and self._names(position) + bool(self._values(top)) > self._names(top)
            if (after_gap or under_groups or self._is_note(top)) and self.only_words(position):
                top = position
            elif self._values(position) == len(self.valued):
                break
        return top

    def has_title(self, position: int) -> bool:
        """Whether the rows above are plainly no data, even in a file without a header."""
        above = [at for at in self.used if at < position]
        set_apart = position - 1 not in above
        return all(
            self.rows[at][0].startswith("#") or (self._names(at) == 1 and (set_apart or self.widths[at] == 1))
            for at in above
        ) and not any(map(self._values, above))

    def describes_columns(self, position: int) -> bool:
        """Whether a row below the header holds units or long names: words where numbers belong, and no data."""
        cells = {at: cell for at, cell in enumerate(self.rows[position]) if cell not in MISSING}
        if self.width == 1 or not any(at in self.valued for at in cells) or any(map(is_value, cells.values())):
            return False
        others = {at: cell for at, cell in cells.items() if at not in self.valued and not _NO_UNIT.fullmatch(cell)}
        if not others:
            return True
        # A first patient with "refused" in place of numbers has an id, or a value that comes again.
        below = [self.rows[other] for other in self.body(position)]
        recurs = any(row[at] == cell for at, cell in cells.items() if cell not in self.missing for row in below)
        worded = self.holds_units(position) or len(set(self._over_values(position))) >= max(2, len(self.valued) / 2)
        return worded and not recurs and not any(map(_ID.fullmatch, others.values()))

    def _is_units_under_names(self, position: int) -> bool:
        above = position - 1
        if above < 0 or self._words(above) != len(self.valued):
            return False
        return self.holds_units(position) and not self._is_note(above)

    def holds_units(self, position: int) -> bool:
        words = self._over_values(position)
        return 2 * sum(is_measure(word) or word[0] + word[-1] in ("()", "[]") for word in words) > len(words)

    def is_header(self, position: int) -> bool:
        row = self.rows[position]
        body = [self.rows[below] for below in self.body(position)]
        if not body:
            return not any(map(is_value, row))
        if self.widths[position] == self.width - 1:
            return not any(map(is_value, row))
        if self._words(position) and self._words(position) >= self._values(position):
            return True
        recurs = sum(
            any(other[at] == cell for other in body)
            for at, cell in enumerate(row[: len(body[0])])
            if cell and at not in self.valued
        )
        if self.valued == [0] and not row[0]:  # Row numbers, as R and pandas write them.
            return 2 * recurs < len(row) - 1
        if not self.valued:
            return 2 * recurs < len(row)
        if recurs:
            return False
        if self._words(position) or self._is_whole_above_fractions(row, body):
            return True
        return self._scale(row) > max(map(self._scale, body[:3]))

    def _is_whole_above_fractions(self, row: Row, body: Sequence[Row]) -> bool:
        """As the ids of samples stand above their measurements."""
        fractions = [at for at in self.valued if all("." in other[at] for other in body[:10])]
        names = {row[at] for at in fractions if at < len(row) and row[at].isdecimal()}
        return len(names) == len(fractions) >= 3

    def _scale(self, row: Row) -> int:
        """How plainly the numbers are names: 2 for years or positions, 1 for any long run in order, as data may be."""
        try:
            values = [float(row[at]) for at in self.valued if at < len(row) and row[at]]
        except ValueError:
            return all(_DATE.match(row[at]) for at in self.valued[1:]) and len(self.valued) > 2
        steps = [later - earlier for earlier, later in pairwise(values)]
        if not steps or not (min(steps) > 0 or max(steps) < 0):
            return 0
        years = all(value.is_integer() and 1900 <= value <= 2100 for value in values)
        positions = len(values) > 3 and values[0] == 0 and set(steps) == {1}
        return 2 if years or positions else int(len(values) >= 10)

    def _is_wide(self, position: int) -> bool:
        return self.widths[position] >= max(self.width - 1, min(self.width, 2))

    def _is_note(self, position: int) -> bool:
        return self.widths[position] < self.width or self.rows[position][0].startswith("#")

    def _names(self, position: int) -> int:
        return len(set(self.rows[position]) - {""})

    def _over_values(self, position: int) -> list[str]:
        row = self.rows[position]
        return [row[at] for at in self.valued if at < len(row) and row[at] not in self.missing]

    def _values(self, position: int) -> int:
        return sum(map(is_value, self._over_values(position)))

    def _words(self, position: int) -> int:
        return len(self._over_values(position)) - self._values(position)

    def only_words(self, position: int) -> bool:
        return bool(self._words(position)) and not self._values(position)


def _ends(row: Row) -> Row:
    """The first and last cells of a very wide row, which is where names of ids and targets stand."""
    half = _SAMPLE_COLUMNS // 2
    return row if len(row) <= _SAMPLE_COLUMNS else [*row[:half], *row[-half:]]
