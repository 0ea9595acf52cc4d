from foldbook.core.cache import cached_bytes


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDBOOK_CACHE", str(tmp_path))
    assert cached_bytes("x", lambda: b"first", library="numpy") == b"first"
    assert cached_bytes("x", lambda: b"second", library="numpy") == b"first"
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert cached_bytes("x", lambda: b"third", library="numpy") == b"third"
    monkeypatch.setenv("FOLDBOOK_CACHE", str(file / "below a file"))
    assert cached_bytes("x", lambda: b"fourth", library="numpy") == b"fourth"
