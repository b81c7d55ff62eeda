import contextlib
import itertools
import json
import os
from pathlib import Path

import pytest

from coseg.core.errors import CosegError
from coseg.io.files import write_atomically
from coseg.store.folder import OwnedFolder


def fill(path, names, inputs=(), kind="results"):
    folder = OwnedFolder(path, kind)
    folder.claim(names, inputs)
    for name in names:
        folder.write(name, name.encode())
    folder.prune(names)


def listing(path):
    return {entry.relative_to(path).as_posix() for entry in path.rglob("*")} - {".coseg"}


def test_checking_writes_nothing(tmp_path):
    OwnedFolder(tmp_path / "new" / "out")
    OwnedFolder(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_rerun_leaves_nothing_stale_and_keeps_what_is_not_ours(tmp_path):
    fill(tmp_path, ["masks/a.png", "masks/x/y/b.png", "masks/z/c.png"])
    (tmp_path / "masks/z/mine.png").write_text("mine")
    fill(tmp_path, ["masks/A.png"])
    assert {name.lower() for name in listing(tmp_path)} == {
        *("masks", "masks/a.png", "masks/z", "masks/z/mine.png")
    }


def test_folders_that_are_not_ours_are_refused(tmp_path):
    (tmp_path / ".DS_Store").touch()
    OwnedFolder(tmp_path)
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(CosegError, match="did not write"):
        OwnedFolder(tmp_path)
    for path in (tmp_path / "thesis.txt", tmp_path / "thesis.txt" / "out"):
        with pytest.raises(CosegError, match=r"thesis\.txt is not a folder"):
            OwnedFolder(path)


def test_one_kind_of_output_cannot_replace_another(tmp_path):
    fill(tmp_path, ["results.json"])
    with pytest.raises(CosegError, match="holds coseg's results, not its coco export"):
        OwnedFolder(tmp_path, "coco export")


@pytest.mark.parametrize("name", ["mine", "mine/a.png", "../a.png", ".coseg"])
def test_a_name_that_is_not_ours_is_refused_before_any_write(tmp_path, name):
    fill(tmp_path, ["a.png"])
    (tmp_path / "mine").write_text("mine")
    marker = (tmp_path / ".coseg").read_bytes()
    with pytest.raises(CosegError, match=r"in the way|not a name inside"):
        fill(tmp_path, ["b.png", name])
    assert listing(tmp_path) == {"a.png", "mine"}
    assert (tmp_path / ".coseg").read_bytes() == marker


@pytest.mark.parametrize("names", [["a.png"], ["b.png"]])
def test_an_input_is_neither_replaced_nor_pruned(tmp_path, names):
    fill(tmp_path / "out", ["a.png"])
    with pytest.raises(CosegError, match="is an input"):
        fill(tmp_path / "out", names, inputs=[tmp_path / "out" / ".." / "out" / "a.png"])


def test_a_drive_that_numbers_no_files_allows_a_rerun(tmp_path, monkeypatch):
    def stat(path, **options):
        mode, _, *others = os.stat(path, **options)  # noqa: PTH116
        return os.stat_result((mode, 0, *others))

    monkeypatch.setattr(Path, "stat", stat)
    (tmp_path / "photo.jpg").touch()
    for _ in range(2):
        fill(tmp_path / "out", ["a.png"], inputs=[tmp_path / "photo.jpg"])
    with pytest.raises(CosegError, match="is an input"):
        fill(tmp_path / "out", ["a.png"], inputs=[tmp_path / "out" / "a.png"])


def test_only_claimed_names_are_written(tmp_path):
    with pytest.raises(ValueError, match="not claimed"):
        OwnedFolder(tmp_path).write("a.png", b"")


@pytest.mark.parametrize(
    "change", [{"format": 2}, {"files": ["../thesis.txt"]}, {"files": [1]}, {"files": None}, None]
)
def test_an_unusable_marker_is_refused(tmp_path, change):
    marker = {"format": 1, "kind": "results", "files": []}
    (tmp_path / ".coseg").write_text(json.dumps(marker | change) if change else "{")
    with pytest.raises(CosegError, match="damaged"):
        OwnedFolder(tmp_path)


def test_a_run_killed_at_any_step_is_cleaned_up_by_the_next(tmp_path):
    class Killed(BaseException):
        pass

    for lifetime in itertools.count():
        steps = itertools.count()

        def mortal(operation, steps=steps, lifetime=lifetime):
            def run(*arguments, **options):
                if next(steps) >= lifetime:  # The dead do not tidy up, either.
                    raise Killed
                return operation(*arguments, **options)

            return run

        out = tmp_path / str(lifetime)
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
            for operation in ("mkdir", "write_bytes", "replace", "unlink", "rmdir"):
                patch.setattr(Path, operation, mortal(getattr(Path, operation)))
            fill(out, ["x/a", "b"])
            fill(out, ["y/c", "b"])
            break
        fill(out, ["b", "d"])
        assert listing(out) == {"b", "d"}
    assert lifetime > 30


def test_pruning_spares_a_write_that_another_has_under_way(tmp_path, monkeypatch):
    fill(tmp_path, ["a.png"])
    replace = Path.replace

    def overtaken(source, target):
        if target.name == "corrections.json":
            fill(tmp_path, ["b.png"])
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", overtaken)
    write_atomically(tmp_path / "corrections.json", b"a click")
    assert listing(tmp_path) == {"b.png", "corrections.json"}
