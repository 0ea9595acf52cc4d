"""A run as the parts of a manuscript."""

from pathlib import Path
from typing import TYPE_CHECKING

from foldbook.workflows.run import Run, RunLike

if TYPE_CHECKING:
    from foldbook.workflows.validate import Validation


def paper(
    run: RunLike,
    output: str | Path = "paper",
    *,
    validation: "Validation | str | Path | None" = None,
    force: bool = False,
) -> Path:
    """Write a Word document, each figure as PDF, SVG and PNG, and each table as CSV. It gives the document's path.

    Args:
        run: A run, or anything that `open_run` takes.
        output: The folder to write to.
        validation: What `validate` gave for this run, or its folder.
        force: Whether to replace files of the same names.

    Example:
        >>> foldbook.paper("outputs/example", "manuscript").name
        'paper.docx'
    """
    from foldbook.workflows.paper import write_paper

    return write_paper(Run.of(run), Path(output).expanduser(), validation=validation, force=force)
