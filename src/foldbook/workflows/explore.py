"""Exploring a file or a configured data set."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.findings import Finding
from foldbook.core.outputs import new_output, refuse_existing
from foldbook.core.reading import titles_of
from foldbook.data.reading.files import INFERRED, ReadOptions, read_described, read_table
from foldbook.data.reading.frames import read_frame
from foldbook.data.table import reading_keywords, resolve_path
from foldbook.exploration import Exploration, explore
from foldbook.exploration.view import Question, View
from foldbook.exploration.viewing import view_dataset, view_table
from foldbook.report.explore import exploration_page

Other: TypeAlias = pd.DataFrame | str | Path | None


def is_setting(word: str) -> bool:
    """As opposed to a file's name."""
    return bool(re.match(r"[+~]*\w[\w.]*=", word)) and not Path(word).exists()


def explore_table(
    source: pd.DataFrame | str | Path, question: Question, *, against: Other = None, read: ReadOptions = INFERRED
) -> Exploration:
    """A column that training would refuse as doubtful is shown as text, with a finding."""
    doubts: list[Finding] = []
    keywords = reading_keywords({"target": question.targets, "group": question.group, "drop": question.drop})

    def note(column: str, message: str) -> None:
        if column in (*question.targets, question.time):
            raise UserError(message)
        # The message quotes a cell, which in a column of ids may name a person.
        if column not in keywords["labels"]:
            doubts.append(Finding("doubtful_column", message, (column,)))

    keywords["on_doubt"] = note
    if isinstance(source, str | Path):
        table, name = read_described(resolve_path(source), read, **keywords), resolve_path(source).name
    else:
        table, name = read_frame(source, read, **keywords), "table"
    view = replace(view_table(table.frame, question, name=name), titles=titles_of(table.readings))
    return _explore(view.with_messages(notes=table.all_notes, findings=doubts), against, read)


def explore_config(
    overrides: Sequence[str],
    question: Question,
    *,
    against: Other = None,
    read: ReadOptions = INFERRED,
    config_dirs: Sequence[Path] = (),
) -> Exploration:
    """`overrides` choose the data set as they do for training. `read` is for `against` alone."""
    from foldbook.config.building import build_data
    from foldbook.config.composing import compose

    return _explore(view_dataset(build_data(compose(overrides, config_dirs=config_dirs)), question), against, read)


def _explore(view: View, against: Other, read: ReadOptions) -> Exploration:
    if against is None:
        return explore(view)
    words = [name for name, dtype in view.frame.dtypes.items() if pd.api.types.is_string_dtype(dtype)]
    # A doubtful column matters only if it is compared, and is refused then.
    keywords: dict[str, Any] = {"text": words, "on_doubt": lambda column, message: None}
    if not isinstance(against, str | Path):
        return explore(view, against=read_frame(against, read, **keywords).frame)
    file = resolve_path(against)
    return explore(view, against=read_table(file, read, **keywords), against_name=file.name)


def check_output(output: Path | None, *, force: bool) -> Path | None:
    """The page's path, checked before any work is done. A folder gets explore.html."""
    if output is None:
        return None
    output = output.expanduser()
    if output.is_dir() or not output.suffix:
        output /= "explore.html"
    if output.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The page is HTML, so name it {output.with_suffix('.html')}.")
    refuse_existing(output, force=force)
    return output


def write_page(found: Exploration, output: Path | None = None) -> Path:
    """Replace `output` with the page, or else give it a new name under outputs/."""
    page = exploration_page(found)
    name = f"explore_{found.view.name.replace('.', '_')}"
    with nullcontext(output) if output else new_output(name, suffix=".html") as path:
        page.write(path)
    return path
