"""What is drawn, read back from the axes."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure

from foldbook.roc import RocError, plot_curves, roc

RNG = np.random.default_rng(0)
CASE = np.arange(80) < 30
CURVE = roc(CASE, (RNG.normal(size=80) + CASE).round(1), name="simulated")


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.mark.parametrize("focus", ["specificity", "sensitivity"])
@pytest.mark.parametrize("partial", [None, (0.63, 0.92)])
def test_the_line_and_the_shading_have_the_curves_area(ax, partial, focus):
    CURVE.plot(ax, shade=partial or True, focus=focus)
    x, y = ax.collections[0].get_paths()[0].vertices.T
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(CURVE.auc(partial=partial, focus=focus))
    assert -np.trapezoid(*ax.lines[1].get_data()[::-1]) == pytest.approx(CURVE.auc())


def test_bands_bars_marks_and_overlays_are_where_their_numbers_say(ax):
    band, bars = CURVE.ci_se([0.5, 0.9], n_boot=50), CURVE.ci_sp([0.6], n_boot=50)
    CURVE.plot(ax, band=band, bars=bars, thresholds=[0.25], smooth="binormal")
    shape, whiskers = ax.collections
    assert [0.5, band.high[0]] in shape.get_paths()[0].vertices.tolist()
    assert whiskers.get_segments()[0].ravel() == pytest.approx([1 - bars.high[0], 0.6, 1 - bars.low[0], 0.6])
    assert ax.texts[0].get_text() == "≥ 0.25"
    assert ax.texts[0].xy == pytest.approx(CURVE.coords([0.25], columns=["fpr", "tpr"]).iloc[0].tolist())
    assert ax.lines[-1].get_ydata() == pytest.approx(CURVE.smooth().sensitivities)
    with pytest.raises(RocError, match="ci_se or ci_sp"):
        CURVE.plot(ax, band=CURVE.ci_thresholds([0.25], n_boot=50)["sensitivity"])


def test_names_stay_text_and_curves_get_their_own_colours(ax):
    plot_curves({r"$\nope$": CURVE, "_hidden": CURVE}, ax, bands=True)
    ax.figure.savefig(io.BytesIO(), format="png")
    assert len(ax.get_legend().get_texts()) == len(ax.collections) == 2
    assert len({line.get_color() for line in ax.lines}) == 3
