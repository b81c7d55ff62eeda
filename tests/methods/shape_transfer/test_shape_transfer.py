import dataclasses
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import coseg
from benchmarks.sets import groups_of
from coseg.core.errors import CosegError
from coseg.methods.registry import parse_method
from coseg.methods.shape_transfer import ShapeTransfer
from coseg.vision.scores import jaccard

SIZE = (100, 150)
SMALL = ShapeTransfer(area=100 * 150, rounds=5)


def scene(seed, *, decoy=False):
    """A striped disc of any colour, and a post. A decoy post is off the floor, and so salient."""
    rng = np.random.default_rng(seed)
    picture = rng.integers(105, 120, (*SIZE, 3), np.uint8)
    centre = int(rng.integers(45, 56)), int(rng.integers(44, 57))
    truth = cv2.circle(np.zeros(SIZE, np.uint8), centre, 24, 1, cv2.FILLED) > 0
    stripes = (np.indices(SIZE)[0] - centre[1]) // 4 % 2
    picture[truth] = (rng.permutation([200, 150, 0]) + 50 * stripes[..., None])[truth]
    picture[92:] = picture[30 : 75 if decoy else 92, 100:116] = 0
    return picture, truth


def fit(method, pictures, parallel=map):
    return method.fit([method.describe(p) for p in pictures], parallel)


@pytest.fixture(scope="module")
def group():
    return [scene(seed, decoy=seed == 0) for seed in range(6)]


def test_transfer_removes_what_is_background_in_the_other_photos(group):
    pictures, truths = zip(*group, strict=True)
    paper = dataclasses.replace(SMALL, shared_colour=0, alpha=3)
    _, alone = fit(dataclasses.replace(paper, alpha=0), pictures)
    _, joint = fit(paper, pictures)
    assert jaccard(alone[0].mask, truths[0]) < 0.8
    assert min(jaccard(s.mask, truth) for s, truth in zip(joint, truths, strict=True)) > 0.95


def test_a_saved_model_transfers_to_a_new_photo(group, tmp_path):
    method, model = dataclasses.replace(SMALL, alpha=10, shared_colour=0), tmp_path / "model"
    coseg.segment([picture for picture, _ in group], method=method, save_model=model)
    picture, truth = scene(99, decoy=True)
    [alone] = coseg.segment([picture], method=method)
    [helped] = coseg.segment([picture], method=method, model=model)
    assert jaccard(alone.mask, truth) < 0.8 < 0.95 < jaccard(helped.mask, truth)
    with pytest.raises(CosegError, match="stride-5"):
        coseg.segment([picture], method=dataclasses.replace(method, stride=4), model=model)


def test_a_mask_that_the_others_dispute_has_the_least_confidence(group):
    _, segments = fit(dataclasses.replace(SMALL, rounds=0), [picture for picture, _ in group])
    assert segments[0].confidence < min(segment.confidence for segment in segments[1:]) - 0.1


def test_threads_change_nothing(group):
    pictures = [picture for picture, _ in group]
    with ThreadPoolExecutor(3) as pool:
        runs = fit(SMALL, pictures)[1], fit(SMALL, pictures, pool.map)[1]
    for first, second in zip(*runs, strict=True):
        np.testing.assert_array_equal(first.mask, second.mask)
        assert first.confidence == second.confidence


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_photos_give_their_object(count, grey):
    pictures, truths = zip(*map(scene, range(count)), strict=True)
    if grey:
        pictures = [picture.max(axis=2, keepdims=True).repeat(3, axis=2) for picture in pictures]
    for segment, truth in zip(fit(SMALL, pictures)[1], truths, strict=True):
        assert jaccard(segment.mask, truth) > 0.95


@pytest.mark.parametrize("count", [1, 3])
def test_flat_photos_have_no_object(count):
    model, segments = fit(SMALL, [np.full((*SIZE, 3), 90 * n, np.uint8) for n in range(count)])
    segments.append(SMALL.predict(model, SMALL.describe(np.zeros((9, 9, 3), np.uint8))))
    assert [(s.mask.any(), s.confidence) for s in segments] == [(False, 0)] * (count + 1)


def test_odd_photos_do_not_spoil_the_rest(group):
    rng = np.random.default_rng(0)
    odd = [rng.integers(0, 256, (*s, 3), np.uint8) for s in [(1, 1), (1, 900), (700, 2), (90, 60)]]
    model, segments = fit(SMALL, [picture for picture, _ in group[1:]] + odd)
    for segment, (_, truth) in zip(segments, group[1:], strict=False):
        assert jaccard(segment.mask, truth) > 0.95
    for photo in map(SMALL.describe, odd):
        segment = SMALL.predict(model, photo)
        assert segment.mask.shape == photo.saliency.shape
        assert 0 <= segment.confidence <= 1


def test_the_model_is_bounded():
    method = ShapeTransfer(area=1000, rounds=1)
    model, _ = fit(method, [scene(seed)[0] for seed in range(23)])
    assert len(model.partners) == 20


@pytest.mark.parametrize(
    "setting",
    [
        "alpha=-1",
        "alpha=nan",
        "lambda_=0",
        "patch=1",
        "patch=16",
        "stride=18",
        "area=0",
        "shared_colour=2",
    ],
)
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(CosegError, match=f"^{setting.partition('=')[0]} of shape-transfer must be"):
        parse_method("shape-transfer", [setting])


def test_accuracy_on_a_real_group(shared):
    [group] = groups_of(shared / "data", "icoseg/brown-bear")
    results = coseg.segment(group.photos, method="shape-transfer")
    truths = map(group.truth, group.photos)
    assert (
        np.mean([jaccard(r.mask, truth) for r, truth in zip(results, truths, strict=True)]) > 0.85
    )
