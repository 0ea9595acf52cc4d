"""Whether a block of delimited text is quoted as the standard says."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def quotes_are_regular(block: bytes, sep: str) -> bool:
    """Whether every quote that opens a cell also closes it, with no spaces around."""
    if sep != "\t" and sep.isascii() and _quotes_are_at_edges(block, sep):
        return True
    mark = f"\\x{ord(sep):02x}"
    inside = r'[^"\n]' if sep == "\t" else '[^"]'
    cell = rf'(?:"(?:{inside}|"")*"| *(?:[^" \n{mark}][^\n{mark}]*)?)'
    return bool(pc.match_substring_regex(pa.scalar(block, pa.string()), rf"\A{cell}(?:[\n{mark}]{cell})*\z").as_py())


def _quotes_are_at_edges(block: bytes, sep: str) -> bool:
    """The usual case, found quickly: quotes open and close in turn, each beside a cell's edge or its double."""
    text = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(text == ord('"'))
    # Beyond the block's ends, the quote itself is taken.
    outside = text.take(np.r_[quotes[::2] - 1, quotes[1::2] + 1], mode="clip")
    return len(quotes) % 2 == 0 and bool(np.isin(outside, list(f'{sep}"\n'.encode())).all())
