import unicodedata
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coseg.io.names import mask_names

pieces = st.sampled_from(["a", "A", "é", "e\u0301", "ß", "SS", ".jpg", ".JPG", ".png", ".2", " "])
parts = st.lists(pieces, min_size=1, max_size=3).map("".join)
paths = st.lists(st.lists(parts, min_size=1, max_size=2).map("/".join), max_size=12, unique=True)


@pytest.mark.parametrize(
    "expected",
    [
        {"a.jpg": "a.png", "sub/a.JPG": "sub/a.png", "b.c.tif": "b.c.png", "v1.0/d": "v1.0/d.png"},
        {"a.jpg": "a.jpg.png", "A.png": "A.png.png", "b.jpg": "b.png"},
        {"a.jpg": "a.jpg.png", "a.png": "a.png.png", "a.jpg.webp": "a.jpg.webp.png"},
        {"a.jpg": "a.jpg.2.png", "A.jpg": "A.jpg.png"},
        {"é.jpg": "é.jpg.png", "e\u0301.tif": "e\u0301.tif.png"},
        {"a.jpg": "a.jpg.png", "a.png/b.jpg": "a.png/b.png"},
    ],
)
def test_the_rule(expected):
    assert mask_names(list(expected)) == list(expected.values())


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(paths)
def test_names_are_distinct_beside_their_photos_and_independent_of_order(paths):
    def plain(name):
        return unicodedata.normalize("NFC", str(name)).casefold()

    names = mask_names(paths)
    assert len({plain(name) for name in names}) == len(paths)
    folders = {plain(PurePosixPath(name).parent) for name in names}
    for path, name in zip(paths, names, strict=True):
        assert name.endswith(".png")
        assert plain(name) not in folders
        assert PurePosixPath(name).parent == PurePosixPath(path).parent
    assert mask_names(paths[::-1]) == names[::-1]
