import errno
import os
from pathlib import Path

import pytest

from coseg.core.errors import CosegError
from coseg.io import files
from coseg.io.files import write_atomically


def test_a_full_disk_gives_one_line_and_keeps_the_old_file(tmp_path, monkeypatch):
    def overflow(path, data):
        path.write_text("part")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(tmp_path / "a", b"old")
    monkeypatch.setattr(Path, "write_bytes", overflow)
    with pytest.raises(CosegError, match=r"^Cannot write .*No space left.*folder\.$"):
        write_atomically(tmp_path / "a", b"new")
    assert [file.name for file in tmp_path.iterdir()] == ["a"]
    assert (tmp_path / "a").read_bytes() == b"old"


def test_a_brief_reader_is_waited_for_and_a_lasting_one_is_named(tmp_path, monkeypatch):
    replace, readers = Path.replace, ["a virus scanner", "the review page"]

    def as_on_windows(source, target):
        if readers and readers.pop():
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files, "_PAUSES", (0, 0))
    write_atomically(tmp_path / "a", b"first")
    readers += ["an editor"] * 3
    with pytest.raises(CosegError, match="no other program has it open"):
        write_atomically(tmp_path / "a", b"second")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"first"]
