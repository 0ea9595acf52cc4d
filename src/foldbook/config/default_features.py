"""A plain table that turns out to be a series gets the features of one."""

from dataclasses import replace

from foldbook.config.composing import compose
from foldbook.config.default_model import DEFAULT, GENERAL
from foldbook.config.settings import RunSettings
from foldbook.core.dataset import Dataset
from foldbook.data.series.dates import Dating
from foldbook.data.series.keys import is_series

# These are chosen for what they say about the table's own columns, or bring their own preprocessing.
_MODELS_LEFT_ALONE = ("ols", "glm", "dummy", "sklearn")
_MOST_VALUES_OF_A_LABEL = 60


def with_features_for(data: Dataset, settings: RunSettings) -> RunSettings:
    """Any setting under `features`, such as `features.target=null`, keeps the features as they are."""
    config, choices = settings.config, settings.config["choices"]
    forward = settings.cv.kind in ("auto", "forward", "holdout") and not (settings.cv.protocol or data.roles.site)
    if not forward or choices.get("model") in _MODELS_LEFT_ALONE or not is_series(data):
        return settings
    if _has_measurements(data) or config["features"] != compose([])["features"]:
        return settings
    features = compose(["features=series"])["features"]
    if data.frame[data.roles.time].dtype.kind != "M":
        features["derive"] = {}
    choices = choices | {"features": "series"} | ({"model": GENERAL} if choices.get("model") == DEFAULT else {})
    return replace(settings, config=config | {"features": features, "choices": choices})


def _has_measurements(data: Dataset) -> bool:
    """A measurement made beside the target may explain its level, and then does so better than its past can."""
    roles = data.roles
    when = {roles.time, *roles.keys, *(data.reshape.columns if isinstance(data.reshape, Dating) else ())}
    most = min(_MOST_VALUES_OF_A_LABEL, len(data) / 4)
    others = (name for name, kind in roles.features.items() if kind != "category" and name not in when)
    return any(data.frame[name].nunique() > most for name in others)
