"""A run's predictions, split into the contributions of the columns or of the atoms."""

import warnings
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from foldbook.core.errors import UnfamiliarRowsWarning
from foldbook.data.reading.files import ReadOptions
from foldbook.data.writing import write_table
from foldbook.evaluation.atoms import atom_contributions, structures_of
from foldbook.evaluation.explanation import explanation
from foldbook.predictors.unfamiliar import Unfamiliar
from foldbook.report.page import Page, Section
from foldbook.report.structures import atom_blocks
from foldbook.report.terminal import say
from foldbook.workflows.predict import Rows, read_rows, read_side_tables, require_replaceable
from foldbook.workflows.run import Run
from foldbook.workflows.table_and_page import page_beside, write_with_page

TITLE = "Atoms that raise or lower the prediction"
_MOST_DRAWN = 48


def explain_rows(
    run: Run, rows: Rows, *, options: ReadOptions, tables: Mapping[str, Rows], atoms: bool = False
) -> pd.DataFrame:
    """The table keeps the index of `rows`."""
    given = read_rows(rows, run.predictor.schema, options)
    table = _table(run, _modelling_rows(run, given, options, tables), atoms=atoms)
    return table.set_axis(given.index.take(table["row"]))


def explain_file(
    run: Run, path: Path, output: Path, *, options: ReadOptions, tables: Mapping[str, Rows], atoms: bool, force: bool
) -> None:
    """A model that reads structures also gets a page of drawings beside `output`."""
    page_path = page_beside(output, TITLE, force=force) if structures_of(run.predictor) else None
    frame = _modelling_rows(run, read_rows(path, run.predictor.schema, options), options, tables)
    table = _table(run, frame, atoms=atoms)
    if not force:
        require_replaceable(output, path, table)
    drawn = table.loc[table["total"].notna(), "row"].unique()[:_MOST_DRAWN]
    if has_page := page_path and len(drawn):
        write_with_page(table, output, _page(run, frame, drawn))
    else:
        write_table(table, output)
    simulated = " by a model of simulated data" if run.summary["simulated"] else ""
    say(f"The contributions to {table['row'].nunique():,} rows' predictions{simulated} are in {output}")
    if has_page:
        say(f"The atoms of {len(drawn):,} molecules are drawn in {page_path}")


def _modelling_rows(run: Run, given: pd.DataFrame, options: ReadOptions, tables: Mapping[str, Rows]) -> pd.DataFrame:
    schema = run.predictor.schema
    frame = schema.modelling_rows(given, read_side_tables(run, tables, options))
    unfamiliar = Unfamiliar(schema)
    unfamiliar.add(frame)
    if message := " ".join(unfamiliar.warnings()):
        warnings.warn(message, UnfamiliarRowsWarning, stacklevel=4)
    return frame


def _table(run: Run, frame: pd.DataFrame, *, atoms: bool) -> pd.DataFrame:
    return atom_contributions(run.predictor, frame) if atoms else explanation(run.predictor, frame, run.usual_rows)


def _page(run: Run, frame: pd.DataFrame, drawn: Collection[int]) -> Page:
    predictor, rows = run.predictor, frame[~frame.index.duplicated()]
    names = next((rows[name] for name in predictor.schema.roles.ids if name in rows), None)
    atoms = atom_contributions(predictor, frame[frame.index.isin(drawn)])
    blocks = atom_blocks(atoms, classes=bool(predictor.task.classes), names=names)
    subtitle = f"{len(drawn):,} of {len(rows):,} rows. The colours describe the model, and do not show a cause."
    return Page(TITLE, [Section("Molecules", blocks)], subtitle, simulated=run.summary["simulated"])
