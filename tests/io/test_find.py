import os
from pathlib import Path

import pytest

from coseg.core.errors import CosegError
from coseg.io.find import find_photos


def make(folder, *names, content=b""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in names]


def test_a_messy_folder(tmp_path):
    photos = make(tmp_path, "B.JPG", "a b.png", "sub/deep/猫.webp", "sub-2/a.heic", "z.jpeg")
    photos += make(tmp_path, "IMG_1", "web.jpg_large", content=b"\xff\xd8\xff\xe0")
    skipped = make(tmp_path, "a.CR2", "notes.txt", "z-masklabel.png")
    skipped += make(tmp_path, "film.THM", "z.jpeg_original", content=b"\xff\xd8\xff\xe0")
    make(tmp_path, ".a.jpg", "._B.JPG", ".git/a.png", "@eaDir/a.jpg", "Thumbs.db")
    make(tmp_path, "old/.coseg", "old/masks/a.png", "out/a.png")

    found = find_photos([tmp_path], ignore=tmp_path / "sub" / ".." / "out")
    assert found.root == tmp_path
    assert found.photos == sorted(photos, key=lambda path: path.parts)
    assert set(found.skipped) == set(skipped)
    assert "RAW" in found.skipped[tmp_path / "a.CR2"]


def test_input_order_is_kept_without_repeats(tmp_path, monkeypatch):
    a, b, c, named = make(tmp_path, "x/one/a.jpg", "x/one/b.jpg", "x/two/c.jpg", "x/one/d.dat")
    monkeypatch.chdir(tmp_path / "x")
    found = find_photos([Path("two"), Path("one/b.jpg"), Path("two/../one"), named, c])
    assert (found.root, found.photos, found.skipped) == (tmp_path / "x", [c, b, a, named], {})
    assert find_photos([a]).root == a.parent


def test_a_marked_folder_is_searched_when_it_is_named(tmp_path):
    _, cutout = make(tmp_path, ".coseg", "a.png")
    assert find_photos([tmp_path]).photos == [cutout]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "photos/real/a.jpg", "elsewhere/b.jpg", "neighbour/c.jpg")
    photos = tmp_path / "photos"
    links = {"loop": ".", "up": "..", "alias": "real", "more": "../elsewhere", "self": "self"}
    for name, target in {**links, "more/again": ".", "broken.jpg": "gone.jpg"}.items():
        (photos / name).symlink_to(target)
    os.mkfifo(photos / "pipe")
    expected = [photos / name for name in ("broken.jpg", "more/b.jpg", "real/a.jpg")]
    assert find_photos([photos]).photos == expected


def test_nothing_to_find(tmp_path):
    with pytest.raises(CosegError, match="typo does not exist"):
        find_photos([tmp_path / "typo"])
    with pytest.raises(CosegError, match="no photos"):
        find_photos([tmp_path])
    with pytest.raises(CosegError, match="no photos"):
        find_photos([])
    with pytest.raises(CosegError, match="camera RAW is not supported"):
        find_photos(make(tmp_path, "a.nef"))
