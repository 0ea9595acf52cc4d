"""What fitting a plan gives, whether it was one recipe, a search or a blend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from foldbook.config.composing import Config
from foldbook.core.findings import Finding
from foldbook.report.page import Section
from foldbook.training.cross_validation import Outcome


@dataclass(frozen=True, eq=False)
class Fit:
    """Attributes:
    methods: Sentences for the report's methods paragraph.
    summary: Further top-level keys of metrics.json.
    tables, configs: Further files of the run, by name.
    sections: Further sections of the report.
    notes: Sentences to print after the scores.
    """

    outcome: Outcome
    methods: str = ""
    summary: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    configs: Mapping[str, Config] = field(default_factory=dict)
    sections: Sequence[Section] = ()
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
