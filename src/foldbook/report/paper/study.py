"""The sections that only a paper has. They need the table, so a run makes them while it still has one."""

from collections.abc import Iterator

import pandas as pd

from foldbook.core.findings import RowsLeftOut
from foldbook.evaluation.result import Result
from foldbook.evaluation.sample_size import ASSUMED_SHARE, sample_size
from foldbook.evaluation.samples import count_rows
from foldbook.report.page import Block, Note, Section, Table
from foldbook.report.paper.participants import participants

SIZE, FLOW, PARTICIPANTS, MISSING = "Sample size", "Flow of rows", "Participants", "Missing data"


def study_sections(result: Result) -> list[Section]:
    return [
        Section(SIZE, list(_sample_size(result))),
        Section(FLOW, [_flow(result)]),
        Section(PARTICIPANTS, [participants(result)]),
        Section(MISSING, list(_missing(result))),
    ]


def _flow(result: Result) -> Table:
    data, table = result.data, result.evaluation.table
    source, group = data.source, data.roles.group

    def step(name: str, rows: int, among: pd.DataFrame | None = None) -> tuple[str, int, int | None]:
        return name, rows, among[group].nunique() if among is not None and group in among else None

    lost = [finding.facts for finding in data.findings if isinstance(finding.facts, RowsLeftOut)]
    steps = [step("In the table", len(source), source)]
    steps += [step(f"Left out because {each.reason}", len(each.rows)) for each in lost]
    if (unused := len(source) - data.frame.index.nunique() - sum(len(each.rows) for each in lost)) > 0:
        steps.append(step("Left out because they have no outcome to predict", unused))
    expanded = " (a row for each horizon)" * data.frame.index.has_duplicates
    if expanded:
        steps.append(step("With an outcome to predict", data.frame.index.nunique(), data.frame))
    steps.append(step(f"Used to develop the model{expanded}", len(data), data.frame))
    scored = data.frame[data.frame.index.isin(table["row"].unique()) & ~data.train_only]
    steps.append(step("Held out and scored", count_rows(table), scored))
    rows = pd.DataFrame(steps, columns=["Step", "Rows", "Subjects"]).astype({"Subjects": "Int64"})
    return Table(FLOW, rows if group else rows.drop(columns="Subjects"))


def _missing(result: Result) -> Iterator[Block]:
    data = result.data
    gaps = data.frame[list(dict.fromkeys([*result.feature_columns, *data.task.columns]))].isna()
    counts = pd.Series(gaps.to_numpy().sum(axis=0), gaps.columns).sort_values(ascending=False, kind="stable")
    if not counts.any():
        yield "The rows that were used had no missing value."
        return
    counts, complete = counts[counts > 0], int((~gaps.to_numpy().any(axis=1)).sum())
    yield f"{complete:,} of {len(data):,} rows were complete. Rows were not left out for a missing predictor."
    rows = {"Column": counts.index, "Missing": counts, "Share": (counts / len(data)).map("{:.1%}".format)}
    yield Table("Missing values", pd.DataFrame(rows), "Of the rows that were used. The other columns had none.")


def _sample_size(result: Result) -> Iterator[Block]:
    if not (need := sample_size(result)):
        return
    cases = {"Assumed": need.assumed_r2, "From the held-out score": need.scored_r2}
    sizes = {f"{name} (R² = {r2:.3f})": need.sizes(r2) for name, r2 in cases.items() if r2}
    table = pd.DataFrame(sizes)
    table.loc["All criteria"] = least = table.max()

    def verdict(size: int) -> str:
        return f"{size:,} {need.units} are needed, which the study {'met' if need.count >= size else 'did not meet'}."

    fitted = "the slope of the recalibration" if result.inherited else f"{need.parameters:,} candidate parameters"
    yield (
        f"The study had {need.described}, for {fitted}. "
        "The size needed was computed after the analysis, by the criteria of Riley et al. (BMJ "
        f"2020;368:m441) for {need.outcome}. If the model reaches {ASSUMED_SHARE:.0%} of the largest possible R², "
        f"{verdict(least.iloc[0])}"
        + f" At the R² that its held-out score implies, {verdict(least.iloc[-1])}"
        * (len(least) > 1)
    )
    caption = f"In {need.units}{' of equal weight' * (need.count < need.sampled)}."
    caption += " R² is Cox and Snell's." * (need.events is not None)
    yield Table("Sample size needed", table.rename_axis("Criterion").reset_index(), caption, bold=len(table) - 1)
    if not (result.is_least_squares or result.inherited):
        yield Note("The criteria are for an unpenalised regression. A more flexible model may need many more.")
    kinds = {result.data.roles.features[name] for name in result.feature_columns}
    if kinds & {"text", "smiles"} and not result.inherited:
        yield Note("A text or a molecule counts as one parameter here, so these sizes are lower bounds.")
    if need.sampled < len(result.data):
        yield Note("Rows that belong together count once here, although each may add information.")
