"""A run as the parts of a manuscript."""

import warnings
from pathlib import Path

from foldbook.config.stored import threshold_of
from foldbook.core.errors import FoldbookWarning, UserError
from foldbook.core.outputs import write_together
from foldbook.report.paper.document import DOCUMENT
from foldbook.report.paper.older_runs import LACKING, sections_from_files
from foldbook.report.paper.outline import manuscript
from foldbook.report.paper.parts import SECTIONS, Parts, parts_of, read_parts
from foldbook.report.paper.study import study_sections
from foldbook.runs.stored_run import VALIDATION_OF
from foldbook.workflows.run import Run
from foldbook.workflows.validate import Validation


def write_paper(run: Run, folder: Path, *, validation: Validation | str | Path | None, force: bool) -> Path:
    """Gives the document."""
    sections, notices = _sections(run)
    checked, updated = _validation(run, validation)
    paper = manuscript(run.summary, run.evaluation, sections, validation=checked, updated=updated, notices=notices)
    write_together({folder / name: content for name, content in paper.files().items()}, force=force)
    if lacking := sorted(paper.images.lacking):
        listed = ", ".join(f"{each} (U+{ord(each):04X})" for each in lacking[:10])
        notices.append(
            f"No installed font has {listed}{' and more' * (len(lacking) > 10)}, so the PDF and PNG figures show "
            "\ufffd instead. Install a font for that script, such as one of the Noto family, and write the paper again."
        )
    for notice in notices:
        warnings.warn(notice, FoldbookWarning, stacklevel=3)
    return folder / DOCUMENT


def _validation(run: Run, given: Validation | str | Path | None) -> tuple[Parts, Parts]:
    """Its sections, and those of its recalibrated run."""
    if given is None:
        return {}, {}
    validation = given if isinstance(given, Validation) else Validation.open(given)
    parent, primary = validation.summary[VALIDATION_OF], run.summary["primary"]
    # An untracked run has no id, but its table and its score tell it apart.
    score = validation.summary["development"].get(primary, {}).get("value")
    if (parent["data_hash"], score) != (run.summary["data_hash"], run.summary["metrics"][primary]["value"]):
        raise UserError(f"The validation is of another run, '{parent['name']}'. Validate this run's model first.")
    return parts_of(validation.page().sections), _sections(validation.recalibrated)[
        0
    ] if validation.recalibrated else {}


def _sections(run: Run) -> tuple[Parts, list[str]]:
    """With what the reader must be told of them."""
    if run.folder is None:
        return parts_of([*run.trained.page().sections, *study_sections(run.trained.result)]), []
    if (run.folder / SECTIONS).exists():
        return read_parts(run.folder), []
    tables = {
        path.stem: run.table(path.stem) for path in run.stored.paths if path.stem in ("coefficients", "importance")
    }
    return parts_of(sections_from_files(run.summary, run.evaluation, tables, threshold=threshold_of(run.config))), [
        LACKING
    ]
