"""Column types, ranges and distributions."""

import pandas as pd
from matplotlib.axes import Axes

from foldbook.exploration import Exploration
from foldbook.exploration.profiles import Profile
from foldbook.report.explore.axes import as_moments, draw_histogram, panels
from foldbook.report.figures import BLUE, Plot
from foldbook.report.labels import wrapped
from foldbook.report.numbers import number
from foldbook.report.page import Section, Table

_MOST_ROWS, _MOST_PANELS, _MOST_BARS = 40, 24, 5
_NAMING = ("subject", "row id")
_QUANTILES = ("min", "p25", "median", "p75", "max")


def column_table(found: Exploration, most: int) -> pd.DataFrame:
    """In the file's order, or in a wider table the columns with a role and the leading ones."""
    view = found.view
    names = list(view.kinds)
    if len(names) > most:
        measured = set(view.measurements)
        own = [name for name in names if name not in measured] if measured else []
        chosen = [view.group, view.time, *view.targets, *own, *found.leading, *names]
        names = [name for name in dict.fromkeys(chosen) if name][:most]
    return pd.DataFrame(_row(name, found.profiles[name], view.role(name), view.word, len(view.frame)) for name in names)


def _row(name: str, profile: Profile, role: str, word: str, rows: int) -> dict[str, str]:
    numeric = profile.kind == "number" and profile.distinct > 0 and role not in _NAMING
    return {
        "Column": name,
        "Kind": profile.kind + (f", {word if role == 'subject' else role}" if role else ""),
        "Values": "" if role in _NAMING else _values(profile),
        "Missing": f"{profile.missing:,} ({profile.missing / rows:.1%})" if profile.missing else "",
        "Distinct": f"{profile.distinct:,}",
        "Median": _plain(profile.quantiles[2]) if numeric else "",
        "Mean": _plain(profile.mean) if numeric else "",
        "SD": _plain(profile.sd) if numeric else "",
    }


def _values(profile: Profile) -> str:
    if not profile.distinct or profile.kind == "text":
        return ""
    if profile.kind == "number":
        return f"{_plain(profile.quantiles[0])} to {_plain(profile.quantiles[-1])}"
    if profile.kind == "date":
        return " to ".join(str(moment.date()) for moment in as_moments(profile.quantiles[::4]))
    listed = ", ".join(list(profile.levels)[:4]) + (", …" if profile.distinct > 4 else "")
    return listed if len(listed) <= 32 else listed[:31] + "…"


def _plain(value: float) -> str:
    """Four digits may be a year, so they get no separator."""
    text = f"{value + 0.0:,.0f}" if value.is_integer() and abs(value) < 1e12 else number(value)
    return text.replace(",", "") if abs(value) < 1e4 else text


def columns_section(found: Exploration) -> Section:
    data = pd.DataFrame(
        {"column": name, "kind": profile.kind, "role": found.view.role(name)}
        | {key: getattr(profile, key) for key in ("missing", "distinct")}
        | ({} if found.view.role(name) in _NAMING else _statistics(profile))
        for name, profile in found.profiles.items()
    )
    shown = column_table(found, _MOST_ROWS)
    caption = f"{len(shown)} of {len(data):,} columns{_chosen_by(found)}; the CSV has them all." * (
        len(data) > len(shown)
    )
    return Section("Columns", [Table("", shown, caption, left=3, most=_MOST_ROWS, data=data)])


def _statistics(profile: Profile) -> dict[str, object]:
    if profile.kind != "number":
        return {"values": _values(profile)}
    return {"mean": profile.mean, "sd": profile.sd, **dict(zip(_QUANTILES, profile.quantiles, strict=True))}


def _chosen_by(found: Exploration) -> str:
    return ", those closest to the targets first" if len(found.correlations) else ""


def distributions_section(found: Exploration) -> Section:
    names = [name for name in found.leading if found.profiles[name].distinct][:_MOST_PANELS]
    if not names:
        return Section("Distributions", [])
    figure, grid = panels(len(names))
    parts = []
    for name, title, axes in zip(names, wrapped(names, 26, lines=1), grid, strict=True):
        profile = found.profiles[name]
        remarks = ["length"] if profile.kind in ("text", "smiles") else []
        if histogram := profile.histogram:
            bins = draw_histogram(axes, histogram, dates=profile.kind == "date")
            remarks += ["log scale"] * histogram.log + [f"without {histogram.zeros:,} zeros"] * bool(histogram.zeros)
        else:
            bins = _draw_levels(axes, profile, len(found.view.frame))
        axes.text(0, 1.2, title, transform=axes.transAxes, size=9, weight="bold")
        axes.text(0, 1.05, ", ".join(remarks), transform=axes.transAxes, size=8, color="#5c636e")
        parts.append(bins.astype("str").assign(column=name))
    data = pd.concat(parts).reindex(columns=["column", "level", "from", "to", "rows"])
    caption = f"{len(names)} of {len(found.leading):,} columns{_chosen_by(found)}." * (len(found.leading) > len(names))
    return Section("Distributions", [Plot("Rows at each value", figure, data, caption)])


def _draw_levels(axes: Axes, profile: Profile, rows: int) -> pd.DataFrame:
    counts = list(profile.levels.items())
    if profile.distinct > _MOST_BARS:
        counts = counts[: _MOST_BARS - 1]
        others = rows - profile.missing - sum(count for _, count in counts)
        counts.append((f"({profile.distinct - len(counts):,} others)", others))
    axes.barh(range(len(counts)), [count for _, count in counts], color=BLUE, alpha=0.3)
    levels = wrapped((level for level, _ in counts), 20, lines=1)
    for place, (level, (_, count)) in enumerate(zip(levels, counts, strict=True)):
        axes.text(0.02, place, f"{level}: {count:,}", size=8, va="center", transform=axes.get_yaxis_transform())
    axes.set_ylim(_MOST_BARS - 0.5, -0.5)
    axes.set_axis_off()
    return pd.DataFrame(counts, columns=["level", "rows"])
