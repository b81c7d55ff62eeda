import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from coseg.store.cache import Cache, feature_cache


def size(cache):
    return sum(stat.st_size for stat in cache.entries().values())


def test_the_least_recently_used_entries_go_first(tmp_path):
    cache = Cache(tmp_path, 1000)
    for age, key in enumerate("abc"):
        cache.write(key, bytes(300))
        os.utime(cache._file(key), (age, age))
    cache.read("a")
    cache.write("d", bytes(300))
    assert [key for key in "abcd" if cache.read(key)] == ["a", "c", "d"]


def test_two_runs_at_once_read_whole_entries_and_keep_the_limit(tmp_path):
    def churn(cache):
        for number in range(300):
            cache.write(str(number % 40), bytes([number % 40]) * 500)
            assert cache.read(str(number % 7)) in (None, bytes([number % 7]) * 500)

    caches = [Cache(tmp_path, 5000) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(churn, caches))
    assert 0 < size(caches[0]) <= 5500


def test_a_cache_that_cannot_be_written_is_only_empty(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "cache", 1000)
    cache.write("a", b"x")
    assert cache.read("a") is None


def test_the_command_shows_and_clears_only_the_features(command, tmp_path, monkeypatch):
    monkeypatch.setenv("COSEG_CACHE", str(tmp_path))
    feature_cache().write("a", b"x")
    (tmp_path / "features" / "mine.txt").touch()
    assert "1 entries" in command("cache")[2]
    (tmp_path / "features" / ".coseg-killed.tmp").touch()
    assert "0 entries" in command("cache", "--clear")[2]
    assert [file.name for file in (tmp_path / "features").iterdir()] == ["mine.txt"]


@pytest.mark.parametrize("limit", ["4GB", "-1", "inf"])
def test_a_faulty_limit_is_refused(command, monkeypatch, limit):
    monkeypatch.setenv("COSEG_CACHE_GB", limit)
    status, _, message = command("cache")
    assert (status, "COSEG_CACHE_GB must be a number" in message) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a user's folders private itself")
def test_other_users_cannot_read_the_cache_even_if_they_could_before(tmp_path):
    tmp_path.chmod(0o755)
    for folder in (tmp_path, tmp_path / "new"):
        Cache(folder, 1000).write("a", b"x")
        assert folder.stat().st_mode & 0o777 == 0o700
