"""A linear model as a paper states it: tests of its columns, what a lasso kept, its equation and a nomogram."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.evaluation.coefficients import column_tests, has_coefficients, selection_shares
from foldbook.evaluation.linear_forms import linear_forms
from foldbook.evaluation.private_terms import as_fitted, stand_ins
from foldbook.evaluation.result import Result
from foldbook.predictors.predictor import Steps
from foldbook.report.equation import equation
from foldbook.report.equation_inputs import StandIns, can_define
from foldbook.report.figures import Plot
from foldbook.report.nomogram import nomogram
from foldbook.report.numbers import p_value
from foldbook.report.page import Block, Table
from foldbook.report.run_plots import MOST_TARGETS

_MOST_CHARACTERS_IN_A_PAGE = 20_000


@dataclass(frozen=True, eq=False)
class Statement:
    """Whatever a model lacks is None, or left out."""

    result: Result

    @cached_property
    def _data(self) -> Dataset:
        return as_fitted(self.result.data, self.result.outcome.predictor)

    @cached_property
    def _stand_ins(self) -> StandIns:
        return stand_ins(self._data) if self.result.outcome.predictor.schema.roles.of_kind("category") else {}

    @cached_property
    def tests(self) -> pd.DataFrame | None:
        return column_tests(self.result.outcome.predictor)

    @cached_property
    def selection(self) -> pd.DataFrame | None:
        return selection_shares(self.result.outcome.predictor, self.result.outcome.selected)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their files."""
        tables = {"column_tests.csv": self.tests, "selection.csv": self.selection}
        return {name: table for name, table in tables.items() if table is not None}

    @cached_property
    def equation(self) -> str | None:
        predictor = self.result.outcome.predictor
        plain = isinstance(predictor.fitted, Steps) and can_define(predictor.fitted.encoding)
        return equation(predictor, self._stand_ins) if plain and has_coefficients(predictor) else None

    def nomograms(self) -> Iterator[Plot]:
        """Of `model=glm`, where the prediction follows from the linear predictor alone."""
        steps = self.result.outcome.predictor.fitted
        if self.tests is None or not isinstance(steps, Steps) or steps.scale or not can_define(steps.encoding):
            return
        for head in steps.heads[:MOST_TARGETS]:
            forms, outputs = (
                linear_forms(head.estimator, steps.encoding),
                [steps.task.output_names[at] for at in head.outputs],
            )
            title = f"Nomogram: {outputs[-1]}" if len(steps.heads) > 1 else "Nomogram"
            if len(forms) == 1 and not head.decisions:
                yield from filter(None, [nomogram(steps, forms[0], outputs, self._data, self._stand_ins, title=title)])

    def blocks(self) -> Iterator[Block]:
        if self.tests is not None and len(self.tests):
            yield _test_table(self.tests)
        if (kept := self.selection) is not None:
            rows = {
                "Column": kept["column"],
                "Folds that kept it": kept["share"].map("{:.0%}".format),
                "In the final model": kept["in_final_model"].map({True: "yes", False: "no"}),
            }
            caption = "A column that only some folds keep is weak, or is correlated with another."
            yield Table("Columns that the lasso kept", pd.DataFrame(rows), caption, data=kept)
        yield from self.nomograms()
        if self.equation and len(self.equation) <= _MOST_CHARACTERS_IN_A_PAGE:
            lines = pd.DataFrame({"As in equation.txt": list(filter(None, self.equation.splitlines()))})
            yield Table("Equation", lines, most=len(lines))
        elif self.equation:
            yield "The equation is too long for this page. It is in equation.txt."


def _test_table(tests: pd.DataFrame) -> Table:
    rows = {
        "Target": tests["output"],
        "Column": tests["column"].where(tests["terms"] == "all", tests["column"] + ", non-linear part"),
        "Degrees of freedom": tests["df"],
        "χ²": tests["chi_squared"].map("{:.2f}".format),
        "p": tests["p_value"].map(p_value),
    }
    if timed := "ph_p_value" in tests:
        rows["p, proportional hazards"] = tests["ph_p_value"].map(p_value).where(tests["terms"] == "all", "")
    several = tests["output"].nunique() > 1
    caption = (
        f"{tests['test'].iloc[0].capitalize()} tests against the model without the column. Where standard errors are "
        "clustered or robust, the p-values are corrected likewise, and χ² is not."
    )
    caption += " A small p for proportional hazards suggests that the column's hazard ratio changes over time." * timed
    return Table(
        "Tests of the columns", pd.DataFrame(rows).iloc[:, 1 - several :], caption, left=1 + several, data=tests
    )
