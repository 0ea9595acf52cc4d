"""The report's section on the model: what matters to it, and how it learned."""

from collections.abc import Iterator

import pandas as pd

from foldbook.evaluation.atoms import extreme_atoms
from foldbook.evaluation.coefficients import coefficient_note
from foldbook.evaluation.result import Result
from foldbook.evaluation.surrogates import property_weights, word_weights
from foldbook.report.figures import Plot
from foldbook.report.model_plots import WORDS, coefficient_plot, importance_plot, learning_curve_plot, word_plot
from foldbook.report.page import Block, Note, Section, Table
from foldbook.report.regression_plots import scatter_plot
from foldbook.report.run_plots import MOST_TARGETS
from foldbook.report.run_summary import coefficient_rows, threshold_note
from foldbook.report.statement import Statement
from foldbook.report.structures import atom_blocks

_SUMMARY = "From a linear summary of the held-out predictions"


def model_section(result: Result) -> Section:
    task, columns = result.data.task, result.feature_columns
    blocks = [*map(Note, threshold_note(result)), *_coefficients(result), *Statement(result).blocks()]
    if result.importance is not None:
        blocks.append(importance_plot(result.importance, loss=task.importance_unit))
    blocks += [*_words(result), *_properties(result), *_atoms(result)]
    if task.predicts_quantity and len(task.targets) == len(columns) == 1 and _of_kind(result, "number"):
        blocks.append(scatter_plot(result.data, columns[0]))
    curves = _outputs(result.learning_curves, "Learning curve")
    return Section("Model", [*blocks, *(learning_curve_plot(rows, title=title) for title, rows in curves)])


def _outputs(table: pd.DataFrame | None, title: str) -> list[tuple[str, pd.DataFrame]]:
    """The rows of the first few targets or classes, each under its title."""
    parts = [] if table is None else list(table.groupby("output", sort=False))
    return [(f"{title}: {name}" if len(parts) > 1 else title, rows) for name, rows in parts[:MOST_TARGETS]]


def _of_kind(result: Result, kind: str) -> list[str]:
    return [name for name in result.feature_columns if result.data.roles.features[name] == kind]


def _coefficients(result: Result) -> Iterator[Block]:
    data, table, predictor = result.data, result.coefficients, result.outcome.predictor
    if result.is_least_squares:
        rescaled = getattr(predictor.fitted, "scale", None) is not None
        note = f"In the data's own units{', for the rescaled target' * rescaled}. {coefficient_note(predictor)}"
        for title, rows in _outputs(table, "Coefficients"):
            yield Table(title, coefficient_rows(rows), note, data=rows)
    elif table is not None:
        unit = data.task.coefficient_unit
        caption = f"{unit} for one standard deviation of a number, or for a category, in the final model."
        for title, rows in _outputs(table[~table["kind"].isin(["term", "fingerprint"])], "Coefficients"):
            yield coefficient_plot(rows, title=title, caption=caption)


def _words(result: Result) -> Iterator[Plot]:
    if not (texts := _of_kind(result, "text")):
        return
    table, caption = result.coefficients, "The final model's coefficients."
    words = table[table["kind"] == "term"] if table is not None and "kind" in table else None
    # Pairs and pieces share a common word's weight among them, which leaves rare terms on top.
    if words is None or words.empty or words["term"].str.contains(r"^\[| ").any():
        words, caption = word_weights(result.data, texts, result.evaluation), f"{_SUMMARY}."
    for title, rows in _outputs(words, WORDS):
        yield word_plot(rows, title=title, caption=caption)


def _properties(result: Result) -> Iterator[Plot]:
    columns, unit = _of_kind(result, "smiles"), result.data.task.prediction_word
    for column in columns:
        heading = "Molecular properties" + (f" of '{column}'" if len(columns) > 1 else "")
        for title, rows in _outputs(property_weights(result.data, column, result.evaluation), heading):
            caption = (
                f"Change in the {unit} of '{rows['output'].iloc[0]}' for one standard deviation. {_SUMMARY}, which "
                f"accounts for {rows['explained'].iloc[0]:.0%} of their variance."
            )
            yield coefficient_plot(rows, title=title, caption=caption)


def _atoms(result: Result) -> Iterator[Block]:
    data = result.data
    if (atoms := extreme_atoms(result.outcome.predictor, data, result.evaluation.table)) is not None:
        yield "The atoms that matter to the final model, in the molecules with the highest and the lowest predictions:"
        yield from atom_blocks(atoms, classes=bool(data.task.classes))
