"""The settings of the `features` group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from foldbook.core.dataset import ColumnKind, Dataset
from foldbook.core.errors import UserError, require_columns, some
from foldbook.core.matrix import Inputs, Matrix
from foldbook.core.settings import require_mapping, require_whole
from foldbook.data.roles.kinds import kinds_of
from foldbook.features.blinding import BlindedEncoder, BlindedScale, blinded, is_built_in, with_shuffled_targets
from foldbook.features.categories import CategoryEncoder
from foldbook.features.derivations import with_derived
from foldbook.features.encoding import Encoding
from foldbook.features.imputation import ImputingEncoder
from foldbook.features.log_scale import LogScale
from foldbook.features.plain import DateEncoder, NumberEncoder
from foldbook.features.protocols import Derivation, Encoder, TargetScale
from foldbook.features.raw import RawColumns
from foldbook.features.visits.change import ChangeFromPast

_DECLARED_BY = {"smiles": "dataset.smiles", "text": "dataset.text"}


@dataclass(frozen=True)
class Features:
    """Unfitted feature steps. An entry of `derive` or `encoders` that is None is switched off.

    Attributes:
        encoders: Take their columns in this order. Numbers, categories and dates that are left get the
            standard encoders.
        target: The scale on which a quantity is learned; `log` stands for `LogScale`.
        columns: The only columns of the table to use, beside the derived ones; None for all its features.
        select: Keep this many features, those that go most with the target in the fold's training rows.
        impute: Fill a missing number from the other columns, and not with the median and a flag.
        needs: A kind of column without which these features make no sense.
    """

    derive: Mapping[str, Derivation | None] = field(default_factory=dict)
    encoders: Mapping[str, Encoder | None] = field(default_factory=dict)
    target: TargetScale | None = None
    columns: Sequence[str] | None = None
    select: int | None = None
    needs: ColumnKind | None = None
    impute: bool = False

    def __post_init__(self) -> None:
        require_mapping(self.derive, setting="features.derive")
        require_mapping(self.encoders, setting="features.encoders")
        if vars(self)["target"] == "log":
            object.__setattr__(self, "target", LogScale())
        steps: dict[str, tuple[object, str]] = {"target": (self.target, "inverse")}
        steps |= {f"derive.{name}": (step, "__call__") for name, step in self.derive.items()}
        steps |= {f"encoders.{name}": (step, "choose") for name, step in self.encoders.items()}
        for name, (step, method) in steps.items():
            if step is not None and not hasattr(step, method):
                plain = "log or null" if name == "target" else "null"
                raise UserError(f"features.{name} must name its class in _target_, or be {plain}; not {step!r}.")
        if not isinstance(self.impute, bool):
            raise UserError("features.impute must be true or false.")
        if self.select is not None:
            require_whole(self.select, least=1, setting="features.select")
        object.__setattr__(self, "encoders", {name: blinded(step) for name, step in self.encoders.items()})
        if self.target is not None and not is_built_in(self.target):
            object.__setattr__(self, "target", BlindedScale(self.target))

    @property
    def derivations(self) -> list[Derivation]:
        return [step for step in self.derive.values() if step is not None]

    def prepare(self, data: Dataset) -> Dataset:
        """The data with its derived columns. Safe before splitting, and done only once."""
        if data.derived is not None:
            return data
        if self.needs and not data.roles.of_kind(self.needs):
            setting = _DECLARED_BY.get(self.needs, "it in the data set")
            raise UserError(f"These features need a {self.needs} column. Set {setting}, or use features=auto.")
        if not isinstance(self.target, ChangeFromPast | None) and not data.task.predicts_quantity:
            raise UserError("These features rescale a quantity, but this task predicts none. Set features.target=null.")
        kinds = dict(data.roles.features)
        if self.columns is not None:
            require_columns(self.columns, data.frame.columns, setting="features.columns")
            if unused := [name for name in self.columns if name not in kinds]:
                raise UserError(f"features.columns: {some(unused)} is not among the features: {some(kinds, most=12)}.")
            kinds = {name: kinds[name] for name in self.columns}
        frame = with_derived(self.derivations, data.frame, data.source, data.task, data.roles)
        added = frame.iloc[:, data.frame.shape[1] :]
        roles = replace(data.roles, features=kinds | kinds_of(added))
        data = replace(data, frame=frame, roles=roles, derived=tuple(added.columns))
        claims = self.claims(data)
        if self.impute and not any(isinstance(encoder, ImputingEncoder) for encoder, _ in claims):
            raise UserError("features.impute would have no effect: these features leave it no numbers. Leave it out.")
        for encoder, columns in claims:
            if hasattr(encoder, "warm"):
                encoder.warm(frame, columns)
        return data

    def claims(self, data: Dataset) -> list[tuple[Encoder, list[str]]]:
        """Each encoder that has work, with its columns. Safe before splitting."""
        own = any(isinstance(encoder, BlindedEncoder) for encoder in self.encoders.values())
        return self._claims(with_shuffled_targets(data) if own else data)

    def _claims(self, data: Dataset) -> list[tuple[Encoder, list[str]]]:
        free = list(data.roles.features)
        claims = []
        standard: list[Encoder] = [
            ImputingEncoder() if self.impute else NumberEncoder(),
            CategoryEncoder(),
            DateEncoder(),
        ]
        for encoder in [*self.encoders.values(), *standard]:
            if encoder is not None and (columns := encoder.choose(data, free)):
                claims.append((encoder, columns))
                taken = set(columns)
                free = [name for name in free if name not in taken]
        return claims

    def fit(self, data: Dataset, inputs: Inputs, *, seed: int) -> tuple[Encoding, Matrix]:
        encoding = RawColumns(inputs) if inputs.raw else Encoding(inputs)
        return encoding, encoding.fit_transform(data, self._claims(data), select=self.select, seed=seed)
