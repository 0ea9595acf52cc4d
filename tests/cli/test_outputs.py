"""Several files arrive together or not at all, and two writers never share a place."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from foldbook.core.errors import UserError
from foldbook.core.outputs import new_output, write_together


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_file_that_cannot_be_written_leaves_the_earlier_set_as_it_was(tmp_path):
    write_together({tmp_path / "a": b"old", tmp_path / "z": b"old"}, force=False)
    with pytest.raises(UserError, match="cannot be written"):
        write_together(dict.fromkeys([tmp_path / "a", tmp_path / "a/b", tmp_path / "z"], b"new"), force=True)
    assert contents(tmp_path) == {"a": b"old", "z": b"old"}


@pytest.mark.parametrize("attempt", range(10))
def test_of_many_writers_to_one_place_one_succeeds(tmp_path, attempt):
    def write(number):
        write_together({tmp_path / name: bytes([number]) for name in "abcd"}, force=False)

    with ThreadPoolExecutor(8) as pool:
        errors = [each.exception() for each in [pool.submit(write, number) for number in range(8)]]
    assert sum(isinstance(each, UserError) for each in errors) == 7
    assert contents(tmp_path) == dict.fromkeys("abcd", bytes([errors.index(None)]))


@pytest.mark.parametrize("suffix", ["", ".html"])
def test_a_new_output_is_nobody_elses_and_goes_if_it_stays_empty(workdir, suffix):
    with new_output("x", suffix=suffix) as first:
        with pytest.raises(KeyError), new_output("x", suffix=suffix) as second:
            raise KeyError
        assert second != first
    assert list((workdir / "outputs").iterdir()) == [workdir / first]
