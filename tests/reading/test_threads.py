import itertools

import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.data.reading import delimited, quotes, threads
from foldbook.data.reading.files import read_table


def test_the_quick_test_of_quotes_accepts_nothing_that_the_full_one_refuses(monkeypatch):
    texts = ["".join(each).encode() for size in range(1, 6) for each in itertools.product('a,"\n ', repeat=size)]
    accepted = [text for text in texts if b'"' in text and quotes._quotes_are_at_edges(text, ",")]
    monkeypatch.setattr(quotes, "_quotes_are_at_edges", lambda *_: False)
    assert b'"a,"\n' in accepted and all(quotes.quotes_are_regular(text, ",") for text in accepted)


@pytest.mark.parametrize("odd", ["plain", '5" nail', '"two\nlines' + "\nmore" * 200 + '"'])
def test_threads_and_blocks_change_nothing(tmp_path, monkeypatch, odd):
    numbers = np.random.default_rng(0).normal(size=900).round(3)
    lines = [f'P{row},{"NA" if row % 7 == 0 else x},"a, b"\n' for row, x in enumerate(numbers)]
    lines[600] = f"P600,1.5,{odd}\n"
    (file := tmp_path / "t.csv").write_text("id,x,remark\n" + "".join(lines))
    whole = read_table(file)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    monkeypatch.setattr(threads, "_LEAST_ROWS", 1)
    pd.testing.assert_frame_equal(read_table(file), whole)
    assert len(whole) == 900 and whole["x"].isna().sum() == 129

    lines[800] = "P800,1.5\n"
    file.write_text("id,x,remark\n" + "".join(lines))
    with pytest.raises(UserError, match=f"Line {802 + odd.count(chr(10)):,} has 2 cells"):
        read_table(file)
