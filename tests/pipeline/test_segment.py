import _thread
import gc
import json
import shutil
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from PIL import Image

import coseg
from coseg.core.prompts import BoxPrompt, MaskPrompt, Point
from coseg.pipeline import engine
from coseg.pipeline.inputs import gather
from coseg.pipeline.prompting import attach_prompts
from coseg.refine import scene
from coseg.store import archive
from coseg.store.corrections import load_corrections, save_correction
from coseg.store.results_file import PromptsByOption
from tests.colours import BLUE, Colours, squares, write_photo


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """The brightness of each picture that is described, and the size of each sample."""
    monkeypatch.setenv("COSEG_CACHE", str(tmp_path / "cache"))
    seen = {"described": [], "fitted": []}
    describe, fit = Colours.describe, Colours.fit

    def describing(self, picture):
        seen["described"].append(int(picture[0, 0, 0]))
        return describe(self, picture)

    def fitting(self, sample, *others):
        seen["fitted"].append(len(sample))
        return fit(self, sample, *others)

    monkeypatch.setattr(Colours, "describe", describing)
    monkeypatch.setattr(Colours, "fit", fitting)
    return seen


def segment(photos, **options):
    return coseg.segment(photos, **{"method": "colours", **options})


def test_paths_images_and_arrays_give_the_same_masks_in_input_order(photos):
    files = sorted(photos.rglob("*.png"), reverse=True)
    arrays = [np.asarray(Image.open(file)) for file in files]
    results = segment(files)
    assert [result.source for result in results] == files
    for given in (arrays, np.stack(arrays), map(Image.fromarray, arrays)):
        for ours, theirs in zip(segment(given), results, strict=True):
            assert (ours.mask.dtype, ours.source) == (bool, None)
            np.testing.assert_array_equal(ours.mask, theirs.mask)


def test_a_prompt_teaches_its_own_group_only(photos):
    write_photo(photos / "loose.png", 9)
    results = segment(photos, groups=True, exclude=[("a/3.png", *BLUE)])
    assert [result.group for result in results] == [*"aaaaabb", "photos"]
    assert [squares(result.mask)[1] for result in results] == [False] * 5 + [True] * 3


def test_the_sample_is_bounded_whatever_the_prompts(photos, calls):
    segment(photos, exclude=[(index, *BLUE) for index in range(3)])
    assert calls["fitted"] == [Colours.sample_size]
    mirrored = [40, 41, 42]
    assert sorted(calls["described"]) == sorted([*range(40, 47), *mirrored])


def test_copies_count_once(photos, calls):
    shutil.copy(photos / "b" / "5.png", photos / "b" / "6.png")
    assert "nothing could be compared" in segment(photos / "b").notices[0]
    assert calls["fitted"] == [1]


def test_a_sample_of_one_is_not_called_a_group_of_one(photos, monkeypatch):
    monkeypatch.setattr(Colours, "sample_size", 1)
    assert segment(photos).notices == []
    assert "nothing could be compared" in segment(photos / "b" / "5.png").notices[0]


def test_a_broken_photo_gives_up_its_place_in_the_sample(photos, calls):
    for file in sorted((photos / "a").iterdir()):
        file.write_bytes(file.read_bytes()[:-60])
    results = segment(photos)
    assert [result.status for result in results] == ["failed"] * 5 + ["found"] * 2
    assert (calls["fitted"], results[0].mask.shape) == ([2], (0, 0))


def test_only_new_and_damaged_features_are_described_again(photos, calls, tmp_path):
    first = segment(photos)
    write_photo(photos / "c.png", 30)
    calls["described"].clear()
    segment(photos, exclude=[(0, *BLUE)])
    assert calls["described"] == [40, 70]  # The prompted photo's mirror image, and the new one.

    for index, entry in enumerate((tmp_path / "cache").rglob("*.features")):
        data = entry.read_bytes()
        entry.write_bytes([b"", data[:-9], data[:900] + b"?" + data[901:]][index % 3])
    again = segment(photos)
    assert len(calls["described"]) == 2 + 8
    assert all(np.array_equal(a.mask, b.mask) for a, b in zip(first, again, strict=False))


def test_an_unchanged_rerun_decodes_nothing_and_gives_the_same(photos, calls, monkeypatch):
    first = segment(photos)
    monkeypatch.setattr(scene, "decode", None)
    again = segment(photos)
    assert list(again) == list(first)
    assert all(np.array_equal(a.mask, b.mask) for a, b in zip(first, again, strict=True))


def test_other_code_of_the_same_version_reuses_nothing(photos, calls, monkeypatch):
    segment(photos)
    monkeypatch.setattr(engine, "SOURCE_VERSION", f"{coseg.__version__}+other")
    segment(photos)
    assert len(calls["described"]) == 2 * 7


def test_ctrl_c_is_seen_where_it_ends_no_wait(photos, monkeypatch):
    stopped, outlasted = threading.Event(), threading.Event()

    def fit(*_):
        stopped.wait(0.1)
        _thread.interrupt_main()  # As on Windows, this only raises a flag.
        if not stopped.wait(20):
            outlasted.set()

    monkeypatch.setattr(Colours, "fit", fit)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        segment(photos)
    signal.signal(signal.SIGINT, handler)
    stopped.set()
    assert not outlasted.is_set()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": Colours}, "an instance such as"),
        ({"executor": 4}, "executor must be"),
        ({"progress": True}, "progress must be a function"),
        ({"include": ("a/0.png", 1, 2)}, "like include="),
        ({"include": {"a/0.png": (1, 2)}}, "like include="),
        ({"exclude": [("a/0.png", (1, 2))]}, "like exclude="),
        ({"example": "mask.png"}, "like example="),
        ({"example": {"a/0.png": None}}, "like example="),
    ],
)
def test_an_option_of_the_wrong_form_is_explained(photos, out, options, message):
    with pytest.raises(coseg.CosegError, match=message):
        segment(photos, out=out, **options)
    assert not out.exists()


def test_a_box_is_checked_and_outlasts_results_json(photos):
    def boxed(*corners):
        inputs = attach_prompts(gather(photos, groups=False, out=None), (), (), (), [(0, *corners)])
        return inputs.photos[0].given

    assert boxed(0, 3.5, 160, 9.5) == (BoxPrompt(0, 3, 160, 10),)
    assert PromptsByOption.of(boxed(1, 2, 3, 4)).in_order() == boxed(1, 2, 3, 4)
    for corners, message in {
        (9, 0, 9, 5): "is empty or leaves a/0.png",
        (0, 0, 161, 5): "which is 160 wide",
        (0.25, 0.5, 0.5, 1): "Give whole pixels: 40,60,80,120",
        (1, 2): "like box=",
    }.items():
        with pytest.raises(coseg.CosegError, match=message):
            boxed(*corners)


def test_prompts_may_be_arrays_of_numbers(photos):
    assert segment(photos, exclude=np.array([(0, *BLUE)]))[0].prompts == (Point(*BLUE, False),)


@pytest.mark.parametrize(
    "correction",
    [
        (Point(160, 0, True),),
        (Point(0, -1, False),),
        (MaskPrompt.of(np.ones((6, 8), bool)),),
        (MaskPrompt(b"no PNG"),),
    ],
)
def test_a_correction_that_does_not_fit_its_photo_is_refused(photos, out, correction):
    photo = segment(photos, out=out)[0]
    save_correction(out, photo.digest, photo.path, correction)
    with pytest.raises(coseg.CosegError, match=r"a/0\.png in .*corrections\.json does not fit"):
        segment(photos, out=out)


def test_any_executor_gives_the_same_results(photos):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        remote = segment(photos, groups=True, executor=executor, exclude=[(0, *BLUE)])
    local = segment(photos, groups=True, exclude=[(0, *BLUE)])
    assert list(remote) == list(local)
    assert [squares(each.mask) for each in remote] == [squares(each.mask) for each in local]


def test_progress_rises_to_one(photos):
    shares = []
    segment(photos, progress=shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_masks_last_as_long_as_a_result_and_no_longer(photos):
    result = segment(photos)[0]
    gc.collect()
    folder = result.location.out
    assert squares(result.mask) == (True, True)
    del result
    gc.collect()
    assert not folder.exists()


def test_saved_results_take_their_corrections_and_overwrite_none(photos, out, tmp_path):
    first, second = segment(photos, out=out)[:2]
    segment(photos, out=tmp_path / "copy")
    for each in (first, second):
        save_correction(out, each.digest, each.path, (Point(1, 1, True),))
    save_correction(tmp_path / "copy", second.digest, second.path, (Point(2, 2, False),))

    segment(photos, out=out).save(tmp_path / "copy")

    assert coseg.Results.load(tmp_path / "copy").unsaved_corrections() == [second.path]
    assert load_corrections(tmp_path / "copy")[second.digest] == (Point(2, 2, False),)


def test_saved_results_load_again_after_moving_with_their_photos(photos, out, tmp_path):
    results = segment(photos, exclude=[(0, *BLUE)], example={1: np.eye(120, 160, dtype=bool)})
    results.save(out)
    index = json.loads((out / "results.json").read_text())
    first = {key: index["images"][0][key] for key in ("path", "mask", "status")}
    assert (index["format"], *first.values()) == (1, "a/0.png", "masks/a/0.png", "found")
    with Image.open(out / first["mask"]) as mask:
        assert (mask.mode, set(np.unique(mask))) <= ("L", {0, 255})

    (tmp_path / "moved").mkdir()
    for folder in (photos, out):
        shutil.move(folder, tmp_path / "moved")
    loaded = coseg.Results.load(tmp_path / "moved" / "out")
    assert list(loaded) == list(results)
    assert loaded[0].source.is_file()
    np.testing.assert_array_equal(loaded[1].mask, np.eye(120, 160))


def test_a_model_carries_what_was_learned(photos, tmp_path):
    segment(photos / "a", exclude=[(0, *BLUE)], save_model=tmp_path / "new" / "red.npz")
    [result] = segment(photos / "b" / "5.png", model=tmp_path / "new" / "red.npz")
    assert squares(result.mask) == (True, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4}, "has format 4"),
        ({"format": "1"}, "format is not a number"),
        ({"method": "adaptive"}, "model of the adaptive method, not of colours"),
        ({"features": "other"}, "was learned on other"),
        ({"model": {"what": 1}}, "is damaged"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_by_name(photos, out, tmp_path, change, message):
    file = tmp_path / "model.npz"
    segment(photos, save_model=file)
    file.write_bytes(archive.pack(archive.unpack(file.read_bytes()) | change))
    with pytest.raises(coseg.CosegError, match=message):
        segment(photos, model=file, out=out)
    assert not out.exists()


def test_a_model_is_not_saved_over_a_folder(photos):
    for folder in (photos, photos.anchor):
        with pytest.raises(coseg.CosegError, match="Save the model"):
            segment(photos, save_model=folder)


def test_a_model_with_a_pickle_in_it_is_not_opened(photos, tmp_path):
    np.savez(tmp_path / "model.npz", index=np.array([{}], object))
    with pytest.raises(coseg.CosegError, match="not a coseg model"):
        segment(photos, model=tmp_path / "model.npz")


def test_a_photo_that_is_replaced_during_a_run_fails_and_spoils_no_cache(
    photos, monkeypatch, calls
):
    file, identify = photos / "a/0.png", engine.identify
    original = file.read_bytes()

    def overtaken(photo):
        found = identify(photo)
        Image.new("RGB", (160, 120)).save(file)
        return found

    with monkeypatch.context() as patch:
        patch.setattr(engine, "identify", overtaken)
        assert "changed during the run" in coseg.segment([file], method="colours")[0].error
    file.write_bytes(original)
    assert squares(coseg.segment([file], method="colours")[0].mask) == (True, True)


@pytest.mark.parametrize("size", [(1, 70_000), (70_000, 1)])
def test_a_strip_that_is_too_long_for_a_jpeg_gets_a_mask(size):
    [result] = coseg.segment([np.full((*size, 3), 200, np.uint8)], method="colours")
    assert result.mask.shape == size
