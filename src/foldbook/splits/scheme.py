"""The settings of the `cv` group."""

from dataclasses import dataclass

from foldbook.core.errors import UserError
from foldbook.core.settings import require_choice, require_whole
from foldbook.data.series.periods import PERIODS

FOLDS = 5
SHUFFLED = ("kfold", "stratified", "group", "stratified_group", "scaffold")
KINDS = ("auto", *SHUFFLED, "forward", "holdout", "leave_one_out", "given", "splitter")


@dataclass(frozen=True)
class Scheme:
    """How to split.

    Attributes:
        folds: None for five; or, under `auto`, for one holdout if the table is very large.
        test_size, train_size: For a holdout, a share of the rows or their number.
        period: For forward folds, score each of the last `folds` calendar periods.
        protocol: Repeat a published split row for row, ignoring groups and copies: `sklearn` for its
            shuffled KFold, StratifiedKFold or train_test_split, `numpy` for the last rows of a permutation.
        deal_train_only: Give each fold a different share of the training-only rows, not all of them.
        splitter: One that was passed in Python; see `Given`.
    """

    kind: str = "auto"
    folds: int | None = FOLDS
    repeats: int = 1
    test_size: float | None = None
    train_size: float | None = None
    period: str | None = None
    protocol: str | None = None
    deal_train_only: bool = False
    splitter: str | None = None

    def __post_init__(self) -> None:
        require_choice(self.kind, KINDS, setting="cv.kind")
        if (self.kind == "splitter") != (self.splitter is not None):
            raise UserError("A splitter is passed in Python, as in foldbook.train(..., cv=KFold()).")
        require_whole(self.count, least=1 if self.kind == "forward" else 2, setting="cv.folds")
        require_whole(self.repeats, least=1, setting="cv.repeats")
        for name in ("test_size", "train_size"):
            size = getattr(self, name)
            if size is not None and not _is_size(size):
                raise UserError(f"cv.{name} must be a share between 0 and 1, or a number of rows.")
            if size is not None and self.kind != "holdout":
                raise UserError(f"cv.{name} goes with cv=holdout.")
        if self.test_size and self.train_size and self.protocol != "sklearn":
            raise UserError("Set cv.test_size or cv.train_size, not both: the other side gets the remaining rows.")
        if self.period is not None:
            require_choice(self.period, PERIODS, setting="cv.period")
            if self.kind != "forward":
                raise UserError("cv.period goes with cv=forward.")
        if self.protocol is not None:
            protocols = ("sklearn", "numpy") if self.kind == "holdout" else ("sklearn",)
            require_choice(self.protocol, protocols, setting="cv.protocol")
            if self.kind not in ("kfold", "stratified", "holdout"):
                raise UserError("cv.protocol goes with cv=kfold, cv=stratified or cv=holdout.")

    @property
    def count(self) -> int:
        """Of the folds in each repeat, for the kinds that take a number."""
        return FOLDS if self.folds is None else self.folds

    def test_rows(self, rows: int) -> float:
        """How many of `rows` a holdout scores."""
        if self.test_size is None and self.train_size is not None:
            return rows - (self.train_size * rows if self.train_size < 1 else self.train_size)
        size = self.test_size or 0.2
        return size * rows if size < 1 else size


def _is_size(size: object) -> bool:
    return isinstance(size, int | float) and not isinstance(size, bool) and size > 0 and (size < 1 or size % 1 == 0)
