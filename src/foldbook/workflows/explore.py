"""Exploring a file or a configured data set."""

import re
import tempfile
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path

import pandas as pd

from foldbook.analysis.exploration import Exploration, explore
from foldbook.analysis.exploration.view import Question, View, view_dataset, view_table
from foldbook.core.errors import UserError
from foldbook.core.findings import Finding
from foldbook.data.reading import INFERRED, ReadOptions, read_table
from foldbook.data.table import resolve_path
from foldbook.report.explore import exploration_page


def explore_file(
    path: str | Path, question: Question, *, against: str | Path | None = None, read: ReadOptions = INFERRED
) -> Exploration:
    """A column that training would refuse as doubtful is shown as text, with a finding."""
    doubts: list[Finding] = []
    file = resolve_path(path)

    def note(column: str, message: str) -> None:
        if column in (*question.targets, question.time):
            raise UserError(message)
        if column not in question.drop:
            doubts.append(Finding("doubtful_column", message, (column,)))

    view = view_table(read_table(file, read, on_doubt=note), question, name=file.name)
    return _explore(view.with_messages(findings=doubts), against, read)


def explore_config(
    overrides: Sequence[str],
    question: Question,
    *,
    against: str | Path | None = None,
    read: ReadOptions = INFERRED,
    config_dirs: Sequence[Path] = (),
) -> Exploration:
    """`overrides` choose the data set as they do for training. `read` is for `against` alone."""
    from foldbook.config.building import build_data
    from foldbook.config.composing import compose

    return _explore(view_dataset(build_data(compose(overrides, config_dirs=config_dirs)), question), against, read)


def _explore(view: View, against: str | Path | None, read: ReadOptions) -> Exploration:
    if against is None:
        return explore(view)
    file = resolve_path(against)
    words = [name for name, dtype in view.frame.dtypes.items() if pd.api.types.is_string_dtype(dtype)]
    # A doubtful column matters only if it is compared, and is refused then.
    other = read_table(file, read, text=words, on_doubt=lambda column, message: None)
    return explore(view, against=other, against_name=file.name)


def check_output(output: Path | None, *, overwrite: bool) -> Path | None:
    """The page's path, checked before any work is done. A folder gets explore.html."""
    if output is None:
        return None
    output = output.expanduser()
    if output.is_dir() or not output.suffix:
        output /= "explore.html"
    if output.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The page is HTML, so name it {output.with_suffix('.html')}.")
    if output.exists() and not overwrite:
        raise UserError(f"{output} exists. Choose another name, or add --overwrite.")
    return output


def write_page(found: Exploration, output: Path | None = None) -> Path:
    """Replace `output` with the page, or else give it a new name under outputs/."""
    html = exploration_page(found).html()
    folder = output.parent if output else Path("outputs")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
        draft = Path(staging, "page.html")
        draft.write_text(html, encoding="utf-8")
        return draft.replace(output or _claim_name(folder, found.view.name))


def _claim_name(folder: Path, name: str) -> Path:
    stem = f"{datetime.now():%Y-%m-%d_%H%M%S}_explore_" + re.sub(r"[^\w-]+", "_", name)[:60]
    numbers = count(2)
    path = folder / f"{stem}.html"
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path = folder / f"{stem}_{next(numbers)}.html"
        else:
            return path
