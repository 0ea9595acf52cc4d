"""The page and the terminal summary of an exploration."""

from foldbook.exploration import Exploration
from foldbook.report.explore.adversarial import contrast_section
from foldbook.report.explore.columns import columns_section, distributions_section
from foldbook.report.explore.correlations import correlations_section
from foldbook.report.explore.gaps import copies_section, missing_section
from foldbook.report.explore.subjects import subjects_section
from foldbook.report.explore.summary import headline
from foldbook.report.explore.trends import by_category_section, over_time_section
from foldbook.report.page import Facts, Findings, Note, Page, Section
from foldbook.report.variables import variable_labels


def exploration_page(found: Exploration) -> Page:
    view = found.view
    hint = None if view.targets else Note("Name a target with --target to see which columns correlate with it.")
    sections = [
        Section("Overview", [Facts(headline(found)), Findings(found.findings), *map(Note, view.notes), hint]),
        *([contrast_section(found.contrast)] if found.contrast else []),
        columns_section(found),
        Section("Variables", [variable_labels(view.titles)]),
        distributions_section(found),
        missing_section(found),
        copies_section(found),
        correlations_section(found),
        over_time_section(found),
        by_category_section(found),
        *([subjects_section(view, found.subjects)] if found.subjects else []),
    ]
    return Page(f"Exploring {view.name}", sections, simulated=view.simulated)
