"""Opening the configs and models of earlier formats. format_2.py holds the upgrades from format 2.

Format 1 (releases 0.1 and 0.2) named each class by its module, and kept boosters inside the pickle.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import yaml

from foldbook.core.task import task_type
from foldbook.core.type_names import PREFIX, place_of, places, with_types_renamed
from foldbook.runs import format_2
from foldbook.runs.format_2 import State, Upgrade, with_added
from foldbook.runs.pickling import Unpickler

# Every other class and function of format 1 has its own name of that time as its stable name.
_NAMESAKES = {"foldbook.models.gp.terms.Terms": "KernelTerms", "foldbook.models.mlp.Network": "EarlyStoppedMLP"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def current_config(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored config of any format as today's settings."""
    config = {key: value for key, value in stored.items() if key != "format_version"}
    if stored["format_version"] < 3 and "features" in config:
        # Left open, a series would now get features that the run did not have.
        config["features"] = {"target": None} | config["features"]
    if stored["format_version"] > 1:
        return dict(with_types_renamed(config, place_of))
    if config.get("baseline", {}).get("model", {}).get("_target_") == "foldbook.models.naive.first_lag":
        constant = {"features": {"columns": []}, "model": {"_target_": "foldbook.models.dummy.dummy"}}
        config["baseline"] = constant | {"naive": "seasonal_naive"}
    return dict(with_types_renamed(config, _place_today))


def read_model(file: BinaryIO, folder: Path, version: int) -> Any:
    """A pickled model of any format, as today's classes."""
    if version == 1:
        return _Format1Unpickler(file, folder, [_format_1_upgrades(folder), format_2.UPGRADES]).load()
    return _Upgrading(file, folder, [format_2.UPGRADES] if version == 2 else []).load()


def stable_name_of_format_1(dotted: str) -> str:
    return _NAMESAKES.get(dotted, dotted.rpartition(".")[2])


def _place_today(dotted: str) -> str:
    return places().get(PREFIX + stable_name_of_format_1(dotted), dotted) if dotted.startswith("foldbook.") else dotted


class _Upgrading(Unpickler):
    """`steps` hold the upgrades from each format to the next."""

    def __init__(self, file: BinaryIO, folder: Path, steps: Sequence[Mapping[str, Upgrade]]) -> None:
        super().__init__(file, folder)
        self._steps = steps

    def persistent_load(self, name: str) -> Any:
        today = super().persistent_load(name)
        stable = name.removeprefix(PREFIX)
        if not (upgrades := [step[stable] for step in self._steps if stable in step]):
            return today

        class Outdated:
            def __setstate__(self, state: State) -> None:
                kind = today
                for upgrade in upgrades:
                    kind, state = upgrade(kind, state)
                vars(self).update(state)
                self.__class__ = kind

        return Outdated


class _Format1Unpickler(_Upgrading):
    def find_class(self, module: str, name: str) -> Any:
        if not module.startswith("foldbook."):
            return super().find_class(module, name)
        stable = PREFIX + stable_name_of_format_1(f"{module}.{name}")
        return self.persistent_load(stable) if stable in places() else super().find_class(module, name)


def _format_1_upgrades(folder: Path) -> dict[str, Upgrade]:
    process = with_added(search_rows=1500)
    return {
        "Encoding": with_added(spare={}),
        "GaussianProcess": process,
        "GaussianProcessClassifier": process,
        "GaussianProcessMean": process,
        "Margins": with_added(never_negative=(), curves={}, last_time=float("nan")),
        "Task": lambda _, old: (task_type(old.pop("kind")), old),
        "Schema": partial(_schema, folder=folder),
    }


def _schema(kind: Any, old: State, *, folder: Path) -> tuple[Any, State]:
    """Format 1 knew only the markers of a missing value, where today each column has a reading and a range."""
    import pandas as pd

    from foldbook.core.reading import Reading
    from foldbook.predictors.ranges import Ranges

    markers = {table: tuple(its) for table, its in (old.pop("missing", None) or {}).items() if its}
    # A workbook's cell that shows 40% was read as 0.4.
    span = (0.0, 1.0) if _trained_on_a_workbook(folder) else None
    readings = {}
    if own := markers.get(None, ()):
        readings = {name: Reading(missing=own) for name in {*old["needed"], *old["labels"]} - old["dates"]}
        readings |= {name: Reading("date", missing=own) for name in old["dates"] if old["reshape"] is None}
    if own or span:
        readings |= {name: Reading("number", missing=own, span=span) for name in old["numbers"]}
    tables = {
        side.name: {name: Reading(missing=markers[side.name]) for name in side.columns}
        | ({side.values: Reading("number", missing=markers[side.name])} if side.values else {})
        for side in getattr(old["reshape"], "tables", ())
        if side.name in markers
    }
    added = {"ranges": Ranges.of(pd.DataFrame()), "readings": readings, "table_readings": tables, "outline": None}
    return kind, {"columns": frozenset()} | old | added


def _trained_on_a_workbook(folder: Path) -> bool:
    config = folder.parent / "config.yaml"
    path = config.exists() and yaml.safe_load(config.read_text(encoding="utf-8"))["dataset"].get("path")
    return any(str(each).lower().endswith(_WORKBOOKS) for each in (path.values() if isinstance(path, dict) else [path]))
