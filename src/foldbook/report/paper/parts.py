"""A page's blocks as plain values, which a run can store and which need neither its table nor its model."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from foldbook.core.errors import UserError
from foldbook.data.writing import csv_text
from foldbook.report.figures import Plot
from foldbook.report.page import Block, Facts, Findings, Gallery, Note, Quote, Section, Table, cell

SECTIONS = "sections.json"
"""The file of a run that holds them."""
_LEAST_ROWS_SHOWN = 100


@dataclass(frozen=True)
class Paragraph:
    text: str
    small: bool = False


@dataclass(frozen=True)
class Cells:
    """A table. `rows` start with the headings, and lack the last `more`, which `csv` has."""

    title: str
    caption: str
    rows: Sequence[Sequence[str]]
    more: int
    left: int
    bold: int | None
    csv: str


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str
    svg: str


Part: TypeAlias = Paragraph | Cells | Drawing
Parts: TypeAlias = dict[str, list[Part]]
"""By the title of their section."""
_TYPES: dict[str, type[Part]] = {"paragraph": Paragraph, "table": Cells, "figure": Drawing}


def parts_of(sections: Iterable[Section]) -> Parts:
    found: Parts = {}
    for section in sections:
        if parts := [part for block in section.blocks if block is not None for part in _plain(block, section.title)]:
            found.setdefault(section.title, []).extend(parts)
    return found


def _plain(block: Block, section: str) -> Iterator[Part]:
    match block:
        case str():
            yield Paragraph(block)
        case Note() | Quote():
            yield Paragraph(block.text, small=isinstance(block, Note))
        case Facts():
            for label, value in block.items.items():
                yield Paragraph(f"{label}: {value if isinstance(value, str) else '{} ({})'.format(*value)}.")
        case Findings():
            yield from map(Paragraph, [each.message for each in block.items] or [block.if_none])
        case Gallery():
            yield from (Drawing(lines[0], " ".join(lines[1:]), svg) for svg, lines in block.items)
        case Plot():
            yield Drawing(block.title, block.caption, block.markup)
        case Table():
            shown = block.rows.head(max(block.most, _LEAST_ROWS_SHOWN))
            rows = [list(map(cell, row)) for row in [shown.columns, *shown.astype(object).to_numpy()]]
            csv, more = csv_text(block.rows if block.data is None else block.data), len(block.rows) - len(shown)
            yield Cells(block.title or section, block.caption, rows, more, block.left, block.bold, csv)


def write_parts(sections: Parts, folder: Path) -> None:
    names = {kind: name for name, kind in _TYPES.items()}
    plain = {title: [[names[type(each)], vars(each)] for each in parts] for title, parts in sections.items()}
    (folder / SECTIONS).write_text(json.dumps(plain), encoding="utf-8")


def read_parts(folder: Path) -> Parts:
    try:
        plain = json.loads((folder / SECTIONS).read_text(encoding="utf-8"))
        return {title: [_TYPES[name](**fields) for name, fields in parts] for title, parts in plain.items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"The run in {folder} is incomplete: its {SECTIONS} is damaged.") from error
