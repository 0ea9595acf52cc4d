"""Describing a table before modelling it."""

from collections.abc import Mapping, Sequence
from typing import Any

from foldbook import exploration
from foldbook.core.errors import UserError
from foldbook.data.building import as_names
from foldbook.data.table import read_options
from foldbook.exploration.view import Question
from foldbook.report.explore import exploration_page
from foldbook.report.shown import Shown
from foldbook.workflows.explore import explore_config, explore_table, is_setting


class Exploration(exploration.Exploration, Shown):
    """What `explore` gives. A notebook shows its page.

    Attributes:
        findings: What needs attention, the most serious first.
        correlations: Each column against each target, as a DataFrame.
        contrast: With `against`, how well a classifier tells the tables apart, as `contrast.auc`.

    Example:
        >>> foldbook.explore("dataset=diabetes").save_html("explore.html").name
        'explore.html'
    """

    def html(self) -> str:
        return exploration_page(self).html()

    def __repr__(self) -> str:
        return f"<Exploration of {self.view.name!r}: {len(self.view.frame):,} rows, {len(self.findings)} findings>"


def explore(
    data: Any,
    *settings: str,
    target: str | Sequence[str] = (),
    against: Any = None,
    group: str | None = "auto",
    time: str | None = "auto",
    by: str | None = None,
    drop: str | Sequence[str] = (),
    panel: Sequence[str] = (),
    total: bool = False,
    seed: int = 0,
    read: Mapping[str, Any] | None = None,
) -> Exploration:
    """Describe a table, as `foldbook explore` does.

    Args:
        data: A DataFrame, a file's path, or a setting such as "dataset=wine".
        settings: Further settings, if `data` is one.
        target: The column or columns to predict.
        against: A second table or file, for a classifier to tell from the first.
        group: The column that names each row's subject; None to ignore subjects.
        time: The column that dates each row; None to ignore time.
        by: The category to split the targets by; by default the most related one.
        drop: Columns to leave out.
        panel: Columns to test as a family of their own.
        total: Whether to add the sum of the targets as one more.
        seed: For samples and folds.
        read: How to read the files; the keys are those of `dataset.read`.

    Example:
        >>> from sklearn.datasets import load_diabetes
        >>> found = foldbook.explore(load_diabetes(as_frame=True).frame, target="target")
        >>> sorted(found.correlations["source"][:2])
        ['bmi', 's5']
    """
    group, time = (None if each == "auto" else "none" if each is None else str(each) for each in (group, time))
    question = Question(as_names(target), group, time, by, as_names(drop), as_names(panel), total, seed)
    options: dict[str, Any] = {"against": against, "read": read_options(read)}
    if settings or (isinstance(data, str) and is_setting(data)):
        if not isinstance(data, str) or not is_setting(data):
            raise UserError("Give a table, or only settings. With a table, name the column with target=.")
        found = explore_config([data, *settings], question, **options)
    else:
        found = explore_table(data, question, **options)
    return Exploration(**vars(found))
