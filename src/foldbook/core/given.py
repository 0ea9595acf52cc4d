"""Python objects among the settings."""

from typing import Any, Self

import yaml

from foldbook.core.errors import UserError


class Given(str):
    """An estimator, splitter or metric from Python. It reads as its description, so that settings stay plain text."""

    value: Any

    @classmethod
    def of(cls, value: Any, description: str) -> Self:
        given = cls(description)
        given.value = value
        return given


def given_value(setting: object, *, keyword: str) -> Any:
    """The object behind a setting. A setting that was read from a config.yaml has only its description."""
    if not isinstance(setting, Given):
        raise UserError(f"This run was given {setting} in Python. Pass it again: foldbook.train(..., {keyword}=...).")
    return setting.value


yaml.SafeDumper.add_representer(Given, lambda dumper, given: dumper.represent_str(str(given)))
