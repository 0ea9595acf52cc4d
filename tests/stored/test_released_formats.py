"""Runs on simulated rows, as each released format stored them. Never regenerate these; migrate instead."""

from pathlib import Path

import pandas as pd
import pytest

import foldbook
from foldbook.config.composing import compose

RUNS = sorted(Path(__file__).parent.glob("format_*/*"))


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_stored_run_still_opens_scores_and_predicts(folder):
    run = foldbook.open_run(folder)
    primary = run.summary["primary"]
    assert run.evaluation.value(primary) == pytest.approx(run.summary["metrics"][primary]["value"])
    assert compose(file=folder / "config.yaml")["choices"]["model"] == folder.name
    expected = pd.read_csv(folder / "expected.csv")
    predicted = run.predictor.predict(expected).drop(columns="row")
    pd.testing.assert_frame_equal(predicted, expected[predicted.columns], check_dtype=False)
