import dataclasses
import json

import cv2
import numpy as np
import pytest
from PIL import Image

import coseg
from benchmarks.adaptive import BASELINES, DEPARTURES
from benchmarks.adaptive_variants import SaliencyCutAlone, Unrefined
from benchmarks.sets import groups_of
from coseg.core.errors import CosegError
from coseg.core.grids import resize_mask
from coseg.methods.adaptive import Adaptive
from coseg.methods.adaptive.regions import FEATURES
from coseg.methods.registry import parse_method
from coseg.vision.scores import jaccard, pixel_accuracy
from tests.methods.adaptive.scenes import COLOURS, SHAPES, scene, striped

METHOD = Adaptive()
STARS = [scene(seed) for seed in range(6)]


def described(scenes):
    return [METHOD.describe(picture) for picture, _ in scenes]


def fit(photos, method=METHOD):
    return method.fit(photos, map)


def j(segment, truth):
    return jaccard(resize_mask(segment.mask, truth.shape), truth)


def weights_of(scenes):
    return METHOD.learned(fit(described(scenes))[0])["Feature weights"]


def with_decoy(seed):
    """A star, and beside it a larger and more salient disk."""
    star, truth = (np.roll(each, -55, axis=1) for each in scene(seed))
    return cv2.circle(star, (145, 75), 36, (0, 0, 255), -1), truth


@pytest.fixture(scope="module")
def stars():
    return described(STARS)


def test_objects_that_share_only_a_colour_get_a_colour_weight():
    weights = weights_of([striped(seed, shape, COLOURS[0]) for seed, shape in enumerate(SHAPES)])
    assert weights["colour"] > 0.5
    assert weights["shape"] < 0.05


def test_objects_that_share_only_a_shape_get_a_shape_weight():
    weights = weights_of([striped(seed, "star", colour) for seed, colour in enumerate(COLOURS)])
    assert weights["shape"] > 0.5
    assert weights["colour"] < 0.05


def test_a_planted_wrong_segment_gets_a_low_confidence(stars):
    _, segments = fit([*stars, *described([scene(7, "disk", COLOURS[1])])])
    *right, wrong = (segment.details["segment_confidence"] for segment in segments)
    assert wrong < 0.3
    assert min(right) > 0.9


def test_a_doubtful_segment_is_replaced(stars):
    picture, truth = with_decoy(7)
    photos = [*stars, METHOD.describe(picture)]
    assert j(fit(photos, SaliencyCutAlone())[1][-1], truth) < 0.4
    assert j(fit(photos)[1][-1], truth) > 0.85


def test_confident_segments_are_held(stars):
    photos = [*stars, METHOD.describe(with_decoy(7)[0])]
    initial = fit(photos, SaliencyCutAlone())[1][-1].mask
    assert np.array_equal(fit(photos, Unrefined(confident=0))[1][-1].mask, initial)
    assert not np.array_equal(fit(photos, Unrefined())[1][-1].mask, initial)


def test_a_cluttered_photo_ranks_last_and_teaches_nothing(stars):
    picture, truth = scene(9)
    tiles = np.random.default_rng(0).integers(0, 256, (15, 20, 3), np.uint8)
    picture[~truth] = tiles.repeat(10, axis=0).repeat(10, axis=1)[~truth]
    _, segments = fit([METHOD.describe(picture), *stars], Adaptive(simple_images=3))
    assert segments[0].details == {"complexity_rank": 7}
    taught = [s.details["complexity_rank"] for s in segments if "segment_confidence" in s.details]
    assert sorted(taught) == [1, 2, 3]


def test_a_saved_model_finds_the_object_beside_a_decoy(tmp_path):
    file = tmp_path / "stars.npz"
    coseg.segment([picture for picture, _ in STARS], method="adaptive", save_model=file)
    picture, truth = with_decoy(8)
    [result] = coseg.segment([picture], method="adaptive", model=file)
    assert jaccard(result.mask, truth) > 0.85


def test_results_show_what_was_learned_whatever_the_names(tmp_path):
    masks = []
    for run, names in enumerate(("abc", "cab")):
        folder = tmp_path / names
        folder.mkdir()
        for name, (picture, _) in zip(names, STARS, strict=False):
            Image.fromarray(picture).save(folder / f"{name}.png")
        paths = [folder / f"{name}.png" for name in names]
        results = coseg.segment(paths, method="adaptive", out=tmp_path / str(run))
        masks.append([result.mask for result in results])
    np.testing.assert_array_equal(*masks)
    text = (tmp_path / "0" / "results.json").read_text()
    ranks = [image["details"]["complexity_rank"] for image in json.loads(text)["images"]]
    assert sorted(ranks) == [1, 2, 3]
    assert all(f'"{feature}"' in text for feature in FEATURES)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_small_groups(stars, count):
    _, segments = fit(stars[:count])
    for segment, (_, truth) in zip(segments, STARS, strict=False):
        assert j(segment, truth) > 0.9
        assert 0.5 < segment.confidence <= 1


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 2), (60, 80)])
def test_flat_photos_have_no_object_and_do_no_harm(stars, size):
    flat = METHOD.describe(np.full((*size, 3), 90, np.uint8))
    model, [alone] = fit([flat])
    _, [among, star, *_] = fit([flat, *stars[:2]])
    for segment in (alone, among, METHOD.predict(model, flat)):
        assert not segment.mask.any()
        assert segment.confidence == 0
    assert j(star, STARS[0][1]) > 0.9


@pytest.mark.parametrize("emptied", [1, 3])
def test_an_empty_saliency_cut_gives_way_to_another_candidate(stars, emptied):
    def without_segment(photo):
        fields = {name: getattr(photo, name) for name in ("candidates", "shape_contexts", "phog")}
        padded = {name: np.insert(rows, 0, 0, axis=0) for name, rows in fields.items()}
        return dataclasses.replace(photo, **padded)

    _, segments = fit([*map(without_segment, stars[:emptied]), *stars[emptied:3]])
    assert j(segments[0], STARS[0][1]) > 0.9


@pytest.mark.parametrize(
    "setting", ["simple_images=1", "sparsity=-1", "ridge=inf", "confident=nan", "alpha=0"]
)
def test_bad_parameters_are_refused(setting):
    with pytest.raises(CosegError, match=f"{setting.partition('=')[0]} of adaptive must be"):
        parse_method("adaptive", [setting])


@pytest.mark.parametrize("name", [*BASELINES, *DEPARTURES])
def test_each_variant_of_the_benchmark_solves_an_easy_group(stars, name):
    _, segments = fit(stars[:3], (BASELINES | DEPARTURES)[name])
    assert j(segments[0], STARS[0][1]) > 0.9


def test_error_on_a_real_group(shared):
    [group] = groups_of(shared / "data", "icoseg/stonehenge-2")

    def error(method):
        pairs = zip(coseg.segment(group.photos, method=method), group.photos, strict=True)
        return 1 - np.mean([pixel_accuracy(each.mask, group.truth(photo)) for each, photo in pairs])

    assert error(METHOD) < min(0.1, 0.6 * error(SaliencyCutAlone()))
