"""A batch of suggestions, on a page and in the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from foldbook.core.errors import some
from foldbook.metrics import label_of
from foldbook.predictors.unfamiliar import Unfamiliar
from foldbook.report.labels import shortened
from foldbook.report.numbers import number, span
from foldbook.report.page import Facts, Gallery, Page, Section, Table
from foldbook.report.structures import drawing
from foldbook.report.suggestion_plots import suggestion_plots
from foldbook.report.terminal import say, show_table
from foldbook.screening.acquisition import ACQUISITIONS
from foldbook.screening.candidates import EXCLUDED, MEASURED, OUTSIDE, REPEATED, UNVALUED
from foldbook.screening.space import Space
from foldbook.screening.suggestions import Suggestions

TITLE = "Candidates to measure next"
_MOST_DRAWN, _MOST_PRINTED, _MOST_CONDITIONS = 100, 20, 12
_ROUTINE_SKIPS = {each: each for each in (MEASURED, EXCLUDED, OUTSIDE)} | {
    UNVALUED: "without a value for an objective",
    REPEATED: "repeated in the pool",
}


@dataclass(frozen=True, eq=False)
class Proposal:
    """Attributes:
    batch: With the candidates' own columns. `structures` and `conditions` name those that matter to the choice.
    asked: The size that the batch should have had.
    runs: Their summaries.
    space: None for a pool.
    unfamiliar: Where the candidates lie outside the training rows.
    """

    found: Suggestions
    batch: pd.DataFrame
    asked: int
    structures: Sequence[str]
    conditions: Sequence[str]
    runs: Sequence[Mapping[str, Any]]
    space: Space | None
    unfamiliar: Unfamiliar

    @property
    def label(self) -> list[str]:
        """The pool's column that names each candidate, if there is one."""
        batch, known = self.batch, {*self.found.table, *self.structures, *self.conditions}
        others = (name for name in batch if name not in known and batch[name].dtype.kind != "f")
        return [name for name in others if batch[name].is_unique and batch[name].notna().all()][:1]

    def doubts(self) -> list[str]:
        """Where the batch may not be what was meant."""
        doubts = []
        if self.space and self.space.untested:
            doubts.append(
                f"The model knows nothing of {some(self.space.untested)}. If it was tested, check the spelling."
            )
        outside = ~self.found.goal.met_by(self.found.values.head(len(self.batch)))
        if outside.any():
            doubts.append(
                f"{outside.sum():,} of the {len(outside):,} suggestions are predicted to miss a bound, because too few "
                "candidates are predicted to meet the bounds. `chance` is the probability of meeting them."
            )
        return doubts

    def notes(self) -> list[str]:
        notes, goal = [*self.doubts(), *self.unfamiliar.notes()], self.found.goal
        if any(each["code"] == "no_better_than_baseline" for run in self.runs for each in run["findings"]):
            notes.append("The model does not clearly beat its baseline yet, so the batch may do no better than chance.")
        (name, sign), *others = goal.objectives.items()
        if not others and (best := self.found.best(name)) is not None:
            hope = self.found.batch.get(goal.heading(name, "high" if sign > 0 else "low"))
            if hope is not None and (sign * hope < sign * best).all():
                notes.append(f"No suggestion's 95% interval reaches the best {name} so far. Little gain may be left.")
        if len(self.batch) < self.asked:
            notes.append(f"Only {len(self.batch):,} of the {self.asked:,} that you asked for are left.")
        if self.space and (assumed := [f"{name} ({self.space.describe(name)})" for name in self.space.assumed]):
            more = ", ..." * (len(assumed) > _MOST_CONDITIONS)
            notes.append(f"These keep their training range: {', '.join(assumed[:_MOST_CONDITIONS])}{more}.")
        if blind := [name for name in self.found.blind if goal.responses[name].code is None]:
            notes.append(f"The model of {some(blind)} does not seek out what is untested. To explore, use model=gp.")
        return notes


def suggestions_page(proposal: Proposal) -> Page:
    found, batch, space = proposal.found, proposal.batch, proposal.space
    among = "within the ranges" if space else f"of {found.table['reason'].isna().sum():,} new candidates"
    facts: dict[str, str | tuple[str, str]] = {"Suggested": (f"{len(batch):,}", among)}
    for name, response in found.goal.responses.items():
        run = proposal.runs[response.run]
        score = run["per_target"].get(response.target, run["metrics"])[run["primary"]]["value"]
        facts[f"{label_of(run['primary'])} of {name}"] = (number(score), "on held-out rows")
        if (best := found.best(name)) is not None:
            facts[f"Best {name} so far"] = number(best)
    galleries = [_gallery(proposal, column) for column in proposal.structures[:2]]
    # A catalogue's own columns would push the predictions off the page.
    names, shown = _naming(proposal), batch.head(_MOST_DRAWN)
    leading = list(dict.fromkeys([*names, *(name for name in found.table if name in batch), *batch]))
    shown = shown[leading].assign(**{name: shown[name].map(_exact) for name in proposal.conditions})
    listed = Table("", shown, left=len(names), most=_MOST_DRAWN, data=batch)
    sections = [Section("The batch", [Facts(facts), *proposal.notes(), *galleries, listed, *suggestion_plots(found)])]
    if space:
        ranges = pd.DataFrame({"column": list(space.values), "values": map(space.describe, space.values)})
        sections.append(Section("The ranges", [Table("", ranges, left=2)]))
    else:
        unusable = _unusable(found)[["row", "reason"]]
        blocks = [*skipped_lines(found), Table("", unusable, left=2) if len(unusable) else None]
        sections.append(Section("Skipped", blocks))
    return Page(TITLE, sections, subtitle=_aim(found), simulated=any(run["simulated"] for run in proposal.runs))


def show_suggestions(proposal: Proposal) -> None:
    found, goal = proposal.found, proposal.found.goal
    say(_aim(found))
    names = [*_naming(proposal), *proposal.structures]
    columns = [None, "low", "high"] if len(goal.responses) == 1 else [None]
    figures = {goal.heading(name, each): each or name for name in goal.responses for each in columns}
    figures |= {goal.heading(name, "similarity"): "similarity" for name in list(goal.responses)[:1]}
    figures = {
        name: words for name, words in (figures | {"chance": "chance", "score": "score"}).items() if name in found.table
    }
    batch = proposal.batch.head(_MOST_PRINTED)
    cells = [[shortened(_exact(value), 60) for value in batch[name]] for name in names]
    cells += [[number(value) for value in batch[name]] for name in figures]
    headings = [f"predicted {words}" if words in goal.responses else words for words in figures.values()]
    show_table(pd.DataFrame(zip(*cells, strict=True), columns=[*names, *headings]), left=len(names))
    for line in [*([] if proposal.space else skipped_lines(found)), *proposal.notes()]:
        say(line)


def skipped_lines(found: Suggestions) -> list[str]:
    counts = found.table["reason"].value_counts()
    routine = [f"{counts[reason]:,} {words}" for reason, words in _ROUTINE_SKIPS.items() if reason in counts]
    lines = [f"Skipped: {', '.join(routine)}."] if routine else []
    if len(unusable := _unusable(found)):
        lines.append(
            f"Without a prediction: {len(unusable):,} (rows {some(unusable['row'], most=20)}, counted from 0). "
            f"The reason for the first: {unusable['reason'].iloc[0]}."
        )
    return lines


def _unusable(found: Suggestions) -> pd.DataFrame:
    reasons = found.table["reason"]
    return found.table[reasons.notna() & ~reasons.isin(list(_ROUTINE_SKIPS))]


def _naming(proposal: Proposal) -> list[str]:
    """The columns that say which experiment is meant."""
    return ["rank", *["row"] * (proposal.space is None), *proposal.label, *proposal.conditions[:_MOST_CONDITIONS]]


def _exact(value: object) -> str:
    """A condition is to be set as it is, so it is not rounded."""
    return "" if pd.isna(value) else f"{value:.10g}" if isinstance(value, float) else str(value)


def _aim(found: Suggestions) -> str:
    goal, sought = found.goal, []
    for name, sign in goal.objectives.items():
        chance = name in goal.responses and goal.responses[name].code is not None
        sought.append(f"the {'highest' if sign > 0 else 'lowest'} " + (f"probability of '{name}'" if chance else name))
    limits = f", with {' and '.join(bound.text for bound in goal.bounds)}" if goal.bounds else ""
    method = ACQUISITIONS[str(found.strategy.acquisition)] + " of the trade-off" * (len(sought) > 1)
    return f"In search of {' and '.join(sought)}{limits}, scored by {method}."


def _gallery(proposal: Proposal, column: str) -> Gallery:
    goal, items = proposal.found.goal, []
    for _, row in proposal.batch.head(_MOST_DRAWN).iterrows():
        name = shortened(row[proposal.label[0]], 40) if proposal.label else f"Row {row['row']}" if "row" in row else ""
        lines = [f"{row['rank']}. {name}"]
        for response in goal.responses:
            low, high, near = (goal.heading(response, each) for each in ("low", "high", "similarity"))
            interval = f" (95%: {span(row[low], row[high])})" if low in proposal.found.table else ""
            lines.append(f"{response}: {number(row[goal.heading(response)])}{interval}")
            lines += [f"similarity to training: {row[near]:.2f}"] if near in proposal.found.table else []
        items.append((drawing(row[column].strip()), [*dict.fromkeys(lines), row[column]]))
    return Gallery(items)
