import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import distance_transform_edt
from skimage import data

import coseg
from benchmarks.sets import groups_of
from coseg.io.masks import read_mask
from coseg.refine.stages import TO_FULL_SIZE
from coseg.vision.scores import jaccard

QUICK = {"quality": "fast"}


def same_masks(first, second):
    return all(np.array_equal(a.mask, b.mask) for a, b in zip(first, second, strict=True))


@pytest.fixture(scope="module")
def learned(cups, tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "cup.npz"
    return coseg.segment(cups / "photos", save_model=file, **QUICK), file


@pytest.fixture(scope="module")
def pairs():
    """Pictures in which both a cup and a face recur, with the mask of each."""
    sprites = (
        Image.fromarray(data.coffee()[20:390, 80:480]),
        Image.fromarray(data.astronaut()[30:165, 160:295]),
    )
    y, x = np.ogrid[-1:1:130j, -1:1:130j]
    disc = Image.fromarray(x**2 + y**2 < 1)
    scenes = data.grass(), data.gravel(), data.brick(), data.moon(), data.grass().T
    pictures, masks = [], []
    for index, scene in enumerate(scenes):
        picture = Image.fromarray(scene[:300, :400]).convert("RGB")
        places = [(40, 40 + 20 * index), (230, 130 - 20 * index)][:: (-1) ** index]
        masks.append([Image.new("1", picture.size) for _ in sprites])
        for sprite, place, mask in zip(sprites, places, masks[-1], strict=True):
            picture.paste(sprite.resize(disc.size), place, disc)
            mask.paste(disc, place)
        pictures.append(picture)
    return pictures, np.array(masks)


def test_it_keeps_what_recurs_and_not_what_is_prominent(learned, cups):
    results, _ = learned
    assert min(scores.j for scores in coseg.evaluate(results, cups / "truth").photos.values()) > 0.9
    assert all(result.status == "found" and 0.5 < result.confidence <= 1 for result in results)


def test_order_names_and_the_cache_change_nothing(learned, cups, tmp_path, monkeypatch):
    monkeypatch.setenv("COSEG_CACHE", str(tmp_path / "cache"))
    for index, photo in enumerate(sorted((cups / "photos").iterdir(), reverse=True)):
        shutil.copy(photo, tmp_path / f"{index}.png")
    for _ in ("described", "cached"):
        assert same_masks(coseg.segment(tmp_path, **QUICK)[::-1], learned[0])


def test_a_saved_model_gives_the_same_masks_even_to_one_photo(learned, cups):
    results, file = learned
    assert same_masks(coseg.segment(cups / "photos", model=file, **QUICK), results)
    alone = coseg.segment(results[0].source, model=file, **QUICK)
    assert same_masks(alone, results[:1])
    assert not alone.notices


def test_a_model_of_another_backbone_is_refused_by_name(learned, cups):
    with pytest.raises(coseg.CosegError, match=r"registers-small.*registers-base"):
        coseg.segment(cups / "photos", model=learned[1], method=coseg.Consensus(backbone="base"))


def test_a_photo_without_the_object_is_absent_unless_that_is_ruled_out(cups):
    pictures = [
        *(np.asarray(Image.open(each)) for each in (cups / "photos").iterdir()),
        data.chelsea(),
    ]
    results = coseg.segment(pictures, **QUICK)
    assert [result.status for result in results] == ["found"] * 6 + ["absent"]
    assert not results[6].mask.any()
    for options in ({"no_absent": True}, {"include": [(6, 200, 150)]}):
        forced = coseg.segment(pictures, **options, **QUICK)[6]
        assert (forced.status, forced.mask.any()) == ("found", True)


def test_one_photo_gives_its_most_prominent_object(pairs):
    picture = np.array(pairs[0][0])[:, :200]
    results = coseg.segment([picture], **QUICK)
    assert jaccard(results[0].mask, pairs[1][0, 0, :, :200]) > 0.85
    assert "nothing could be compared" in results.notices[0]


@pytest.mark.parametrize("with_others", [False, True])
def test_flat_tiny_and_long_photos_get_masks(with_others):
    rng = np.random.default_rng(0)
    pictures = [np.zeros((50, 60, 3), np.uint8), np.full((1, 1, 3), 200, np.uint8)]
    if with_others:
        pictures += [rng.integers(0, 256, (*size, 3), np.uint8) for size in ((1, 5000), (9000, 3))]
    results = coseg.segment(pictures, method=coseg.Consensus(patches=100))
    assert [result.mask.shape for result in results] == [each.shape[:2] for each in pictures]
    assert all(0 <= result.confidence <= 1 for result in results)


@pytest.mark.parametrize("size", [(50, 60), (1, 400)])
def test_a_mask_forced_on_a_flat_photo_has_no_confidence(size):
    pictures, method = [np.zeros((*size, 3), np.uint8)], coseg.Consensus(patches=64)
    [result] = coseg.segment(pictures, method=method, no_absent=True)
    assert (result.status, result.confidence) == ("found", 0)


@pytest.mark.parametrize("wanted", [0, 1])
@pytest.mark.parametrize("kind", ["example", "points"])
def test_a_hint_on_one_photo_chooses_the_object_in_all(pairs, wanted, kind):
    pictures, masks = pairs
    on, off = (np.argwhere(masks[0, each]).mean(axis=0)[::-1] for each in (wanted, 1 - wanted))
    prompts = {
        "example": {"example": {0: masks[0, wanted]}},
        "points": {"include": [(0, *on)], "exclude": [(0, *off)]},
    }
    results = coseg.segment(pictures, **prompts[kind], **QUICK)
    overlaps = [jaccard(r.mask, mask) for r, mask in zip(results, masks[:, wanted], strict=True)]
    assert min(overlaps) > 0.8
    assert kind == "points" or overlaps[0] == 1


def test_a_saved_model_keeps_what_an_example_taught(pairs, tmp_path):
    pictures, masks = pairs
    options = {"example": {0: masks[0, 1]}, "save_model": tmp_path / "face.npz"}
    taught = coseg.segment(pictures, **options, **QUICK)
    assert same_masks(coseg.segment(pictures[1:], model=tmp_path / "face.npz", **QUICK), taught[1:])


def test_an_example_can_choose_what_only_a_few_photos_show(pairs):
    pictures, masks = [np.array(each) for each in pairs[0]], pairs[1]
    for picture, (_, face) in zip(pictures[2:], masks[2:], strict=True):
        picture[face] = data.gravel()[:300, :400, None][face]
    results = coseg.segment(pictures, example={0: masks[0, 1]}, **QUICK)
    assert [result.status for result in results] == ["found"] * 2 + ["absent"] * 3
    assert jaccard(results[1].mask, masks[1, 1]) > 0.8


def test_points_are_obeyed_to_the_pixel_wherever_they_are(cups):
    rng = np.random.default_rng(0)
    points = [("rocket.png", *rng.integers((560, 420)).tolist()) for _ in range(8)]
    points += [("rocket.png", 0, 0), ("rocket.png", 559, 419), ("rocket.png", 1, 0)]
    results = coseg.segment(
        cups / "photos", include=points[:10:2], exclude=points[1::2] + points[10:], **QUICK
    )
    assert [results[5].mask[y, x] for _, x, y in points] == [True, False] * 5 + [False]


def test_a_small_object_gains_from_a_closer_look_which_a_rerun_spares(shared, monkeypatch):
    [group] = groups_of(shared / "data", "davis/horsejump-high")

    def overlap():
        results = coseg.segment(group.photos, **QUICK)
        return np.mean([jaccard(each.mask, group.truth(each.source)) for each in results])

    with monkeypatch.context() as patch:
        patch.setattr(coseg.Consensus, "stages", TO_FULL_SIZE)
        plain = overlap()
    closer = overlap()
    assert closer > plain + 0.03
    monkeypatch.setattr(coseg.Consensus, "describe", None)
    assert overlap() == closer


def test_the_best_quality_draws_closer_outlines(learned, cups):
    photo = learned[0][3]
    [best] = coseg.segment(photo.source, model=learned[1], quality="best")
    truth = read_mask(cups / "truth" / photo.path)
    assert jaccard(best.mask, truth) > max(0.97, jaccard(photo.mask, truth))


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("icoseg/ferrari", 0.9),
        ("icoseg/skating-1", 0.92),
        ("icoseg/taj-mahal-1", 0.82),
        ("icoseg/helicopter", 0.86),
        ("davis/breakdance", 0.7),
        ("distractors/sheep", 0.8),
    ],
)
def test_accuracy_on_real_groups(shared, name, floor):
    [group] = groups_of(shared / "data", name)
    results = coseg.segment(group.photos)
    assert np.mean([jaccard(each.mask, group.truth(each.source)) for each in results]) >= floor


def test_a_point_on_a_halo_does_not_cost_the_other_photos_their_legs(shared):
    [group] = groups_of(shared / "data", "davis/cows")
    before, truth = coseg.segment(group.photos), group.truth(group.photos[0])
    halo = distance_transform_edt(before[0].mask & ~truth)
    y, x = np.unravel_index(halo.argmax(), halo.shape)
    after = coseg.segment(group.photos, exclude=[(group.photos[0], x, y)])
    assert min(jaccard(a.mask, b.mask) for a, b in zip(before, after, strict=True)) > 0.9


def test_a_touch_up_does_not_bring_back_what_another_point_removed(shared):
    [group] = groups_of(shared / "data", "davis/scooter-black")
    parked, helmet = (group.photos[0], 126, 213), (group.photos[3], 485, 182)
    for result in coseg.segment(group.photos, exclude=[parked], include=[helmet]):
        assert jaccard(result.mask, group.truth(result.source)) > 0.65


@pytest.mark.parametrize("quality", ["fast", "balanced"])
def test_unrelated_photos_are_absent_unless_that_is_ruled_out(quality):
    pictures = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket(), data.coins()]
    results = coseg.segment(pictures, quality=quality)
    assert [each.status for each in results] == ["absent"] * 5
    assert "no object that recurs" in results.notices[0]

    forced = coseg.segment(pictures, quality=quality, no_absent=True)
    assert "most prominent" in forced.notices[0]
    for picture, result in zip(pictures, forced, strict=True):
        assert jaccard(result.mask, coseg.segment([picture], quality=quality)[0].mask) > 0.8


def test_a_white_label_on_a_backpack_before_white_rocks_is_kept(shared):
    mask = coseg.segment(shared / "data/subjects/images/backpack")[2].mask
    assert mask[1008:1038, 910:950].all()


def test_an_instance_in_another_colour_is_kept(shared):
    [group] = groups_of(shared / "data", "icoseg/goose")
    [mixed] = (each for each in coseg.segment(group.photos) if each.source.stem.endswith("a5cd"))
    white = group.truth(mixed.source)
    assert mixed.mask[~white].sum() > 0.2 * white.sum()


def test_cars_keep_their_roofs_and_lose_their_shadows(shared):
    [group] = groups_of(shared / "data", "captures/car-compact")
    results = coseg.segment(group.photos[:8])
    assert np.mean([jaccard(each.mask, group.truth(each.source)) for each in results]) > 0.965


def test_intruders_are_absent(shared):
    [group] = groups_of(shared / "data", "intruders/cow")
    for result in coseg.segment(group.photos, **QUICK):
        assert (result.status == "found") == group.truth(result.source).any()
