"""A command's table, with a page of the same name beside it."""

from pathlib import Path

import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.outputs import refuse_existing, write_together
from foldbook.data.writing import table_bytes
from foldbook.report.page import Page


def page_beside(output: Path, title: str, *, force: bool) -> Path:
    """Without `force`, only an earlier page with this title may be replaced."""
    if (path := output.with_suffix(".html")) == output:
        raise UserError(f"-o names the table, such as {output.stem}.csv. The page is written beside it.")
    if path.is_file() and f"<title>{title}".encode() not in path.read_bytes():
        refuse_existing(path, force=force)
    return path


def write_with_page(table: pd.DataFrame, output: Path, page: Page) -> None:
    """Replaces both files, or neither."""
    write_together({output: table_bytes(table, output), output.with_suffix(".html"): page.html().encode()}, force=True)
