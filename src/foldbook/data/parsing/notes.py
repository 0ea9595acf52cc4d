"""What to tell the user of how the columns were read."""

from collections.abc import Iterator, Mapping

from foldbook.core.errors import some
from foldbook.core.reading import Reading
from foldbook.data.parsing.evidence import FEW, Evidence
from foldbook.data.parsing.words import GAPS
from foldbook.data.parsing.zones import is_known

Notes = Mapping[str, list[str]]
"""Clauses that follow a column's name, under that name."""


def notes_on(readings: Mapping[str, Reading], evidence: Mapping[str, Evidence]) -> dict[str, list[str]]:
    noted = {name: list(_clauses(readings[name], found)) for name, found in evidence.items() if name in readings}
    return {name: clauses for name, clauses in noted.items() if clauses}


def as_sentences(notes: Notes) -> list[str]:
    """Columns of which the same is said share a sentence."""
    columns: dict[str, list[str]] = {}
    for name, clauses in notes.items():
        for clause in clauses:
            columns.setdefault(clause, []).append(name)
    sentences = [f"{some(names)}: {clause}" for clause, names in columns.items()]
    if len(sentences) <= 2 * FEW:
        return sentences
    rest = dict.fromkeys(name for names in list(columns.values())[2 * FEW :] for name in names)
    return [*sentences[: 2 * FEW], f"Units, limits or missing-value codes were also read in {some(rest, most=FEW)}."]


def blanked(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    return f"{total:,} {'cell that holds' if total == 1 else 'cells that hold'} {some(counts)} became missing."


def _clauses(reading: Reading, found: Evidence) -> Iterator[str]:
    codes = {cell: count for cell, count in found.blanked.items() if reading.kind != "text" or cell.lower() not in GAPS}
    if codes:
        yield blanked(codes)
    if reading.kind == "clock":
        yield f"times are read as {reading.unit}s, so 14:30 is 14.5."
    elif reading.kind == "duration":
        yield f"durations are read as {reading.unit}s."
    elif reading.unit:
        yield "percentages are read as written, so 40% is 40." if reading.unit == "%" else f"numbers in {reading.unit}."
    if reading.limits and (below := found.counts["below"]):
        share = "half their limit" if reading.below < 1 else "their limit"
        yield f"{below:,} cells with '<' are read as {share}."
    if reading.limits and (above := found.counts["above"]):
        yield f"{above:,} cells with '>' or '+' are read as their limit."
    if reading.kind == "date" and found.years.get(reading.order or "dmy"):
        years = [reading.last_year - (reading.last_year - year) % 100 for year in found.years[reading.order or "dmy"]]
        yield f"years of two digits are read as {min(years)} to {max(years)}. For another century, write four digits."
    if reading.zone and is_known(reading.zone):
        zone = "UTC" if reading.zone.upper() == "Z" else reading.zone
        yield f"times are converted to UTC. Those without a zone are taken to be in {zone}."
    if "NA" in reading.labels:
        yield "'NA' is read as a label, not as a missing value."
    numeric = max(found.counts["led"], found.parsed[found.best()] - found.counts["lettered"]) > found.filled / 2
    if reading.kind == "text" and numeric and not found.codes and not found.counts["respelt"]:
        yield "the cells hold numbers, but are read as labels. For a quantity, write one number in each, in one unit."
