"""Labels that are probably one label, typed in several ways."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from foldbook.core.errors import some
from foldbook.core.findings import Finding


def labels_alike(column: str, labels: Iterable[str]) -> Iterator[Finding]:
    """Labels that differ only in case, spaces, width or a full stop. In short codes, case has meaning."""
    spellings = defaultdict(list)
    for label in labels:
        plain = re.sub(r"\s|\.$", "", unicodedata.normalize("NFKC", label).casefold())
        spellings[plain if len(plain) > 2 else label].append(label)
    if alike := next((each for each in spellings.values() if len(each) > 1), None):
        message = f"In '{column}', {some(alike)} count as different. If they mean the same, spell them alike."
        yield Finding("labels_alike", message, (column,))
