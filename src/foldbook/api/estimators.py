"""foldbook's reading, features and models as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from foldbook.config.keywords import settings_of
from foldbook.config.planning import fit_whole
from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError
from foldbook.core.settings import key_of
from foldbook.data.building import LEAST_ROWS
from foldbook.data.labels import spell


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        model: Any = "lightgbm",
        *,
        settings: Sequence[str] = (),
        metric: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.settings = settings
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Any, *, task: str) -> Self:
        rows = self._rows(X, reset=True)
        check_consistent_length(rows, y)
        target = "target"
        while target in rows:
            target += "_"
        settings = [self.settings] if isinstance(self.settings, str) else list(self.settings)
        roles: dict[str, Any] = {"target": target, "task": task}
        if not hasattr(self, "feature_names_in_"):
            # Columns without names are all features.
            plain = {"group": None, "time": None, "keep": list(rows)}
            roles |= {key: each for key, each in plain.items() if f"dataset.{key}" not in map(key_of, settings)}
        state = self.random_state
        seed = state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31 - 1)
        chosen = settings_of(settings, data=rows.assign(**{target: y}), model=self.model, metric=self.metric, **roles)
        if {"seed", "jobs"} & set(map(key_of, settings)):
            raise UserError("An estimator takes its seed as random_state, and its cores as n_jobs.")
        jobs = self.n_jobs and joblib.effective_n_jobs(self.n_jobs)
        self.predictor_ = fit_whole(chosen.changed(seed=int(seed), jobs=jobs))
        return self

    def _rows(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """With the names that the columns had in `fit`, and no index."""
        least = LEAST_ROWS if reset else 1
        if not isinstance(X, pd.DataFrame):
            checked = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=least, estimator=self)
            X = pd.DataFrame(checked).infer_objects()
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(X.shape[1])])
        return X.set_axis(names, axis=1).reset_index(drop=True)

    def _predictions(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        # Held-out rows are often a little outside the training range, of which `predict` would warn in every fold.
        table = self.predictor_.tabulate(self.predictor_.schema.modelling_rows(rows, {}))
        if "reason" in table and len(failed := table.dropna(subset="reason")):
            raise UserError(f"Row {failed['row'].iloc[0]} cannot be predicted: {failed['reason'].iloc[0]}")
        return table


class FoldbookClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A classifier that takes raw columns: numbers with missing values, categories, dates, text and molecules.

    `fit` reads the columns and fits the model as `train` does, without the cross-validation.

    Args:
        model: As for `train`.
        settings: Further settings, such as ["model.num_leaves=8", "dataset.group=patient"].
        metric: What the model should optimise, as for `train`.
        random_state: The seed.
        n_jobs: The cores to use; None or -1 for all.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.model_selection import cross_val_score
        >>> X, y = load_iris(return_X_y=True, as_frame=True)
        >>> float(cross_val_score(foldbook.FoldbookClassifier("linear"), X, y, cv=3).mean()) > 0.9
        True
    """

    def fit(self, X: Any, y: Any) -> Self:
        y = column_or_1d(_checked_target(y, self, dtype=None), warn=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        # Class weights and metrics name the labels, so codes serve only where reading would merge two of them.
        distinct = len(set(map(spell, self.classes_)) - {None}) == len(self.classes_)
        self._labels = self.classes_ if distinct else np.arange(len(self.classes_))
        labels = pd.Series(self._labels[codes]).infer_objects()
        return self._fit(X, labels if labels.dtype.kind in "biuf" else labels.astype("category"), task="classification")

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        table = self._predictions(X)
        task = self.predictor_.task
        columns = dict(zip(map(spell, task.classes), task.probability_columns, strict=True))
        return np.asarray(table[[columns[spell(label)] for label in self._labels]].to_numpy(copy=True))

    def predict(self, X: Any) -> Any:
        """The most probable class, unless the settings give a threshold."""
        called = self._predictions(X)["prediction"].map(spell)
        return self.classes_[pd.Index(map(spell, self._labels)).get_indexer(called)]


class FoldbookRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A regressor that takes raw columns, as `FoldbookClassifier` does.

    Args:
        model: As for `train`.
        settings: Further settings, such as ["model.num_leaves=8", "dataset.group=patient"].
        metric: What the model should optimise, as for `train`.
        random_state: The seed.
        n_jobs: The cores to use; None or -1 for all.

    Example:
        >>> rows = pd.DataFrame({"ward": list("abc") * 10, "dose": [1.0, None, 2.5, 4.0, 0.5] * 6})
        >>> stay = rows["ward"].map({"a": 2, "b": 5, "c": 9})
        >>> foldbook.FoldbookRegressor("linear").fit(rows, stay).predict(rows[:3]).round().tolist()
        [2.0, 5.0, 9.0]
    """

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, column_or_1d(_checked_target(y, self, dtype=float), warn=True), task="regression")

    def predict(self, X: Any) -> Floats:
        return np.asarray(self._predictions(X)["prediction"].to_numpy(dtype=float, copy=True))


def _checked_target(y: Any, estimator: _Estimator, *, dtype: Any) -> Any:
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    return check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=estimator)
