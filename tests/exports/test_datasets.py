import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from hypothesis import given
from PIL import ExifTags, Image, ImageOps, PngImagePlugin
from pycocotools import mask as run_lengths
from pycocotools.coco import COCO
from scipy import ndimage

from coseg.core.errors import CosegError
from coseg.exports import export
from coseg.exports.coco import shape
from coseg.exports.yolo import row
from coseg.io.decode import decode
from coseg.vision.regions import Region, connected_parts
from tests.exports.runs import (
    MASK,
    files,
    finished_run,
    noise_masks,
    photograph,
    pixels,
    ring_and_island,
    seeded,
)
from tests.io.samples import difference, save, swapped_profile

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
posix_names = pytest.mark.skipif(os.name == "nt", reason="Windows forbids these names")


def rasterise(lines, size):
    """As Ultralytics does."""
    filled = np.zeros(size, np.uint8)
    for line in lines:
        points = np.array(line.split()[1:], np.float32).reshape(-1, 2)
        assert len(points) >= 3
        assert 0 <= points.min() <= points.max() <= 1
        cv2.fillPoly(filled, [(points * size[::-1]).astype(np.int32)], 1)
    return filled > 0


def jaccard(first, second):
    return (first & second).sum() / (first | second).sum()


@seeded
@given(noise_masks)
@pytest.mark.parametrize("polygons", [False, True])
def test_pycocotools_reads_back_any_mask_exactly(polygons, mask):
    annotation = shape(Region.of(mask), polygons=polygons)
    runs = annotation["segmentation"]
    if polygons:
        runs = run_lengths.merge(run_lengths.frPyObjects(runs, *mask.shape))
    else:
        assert runs["counts"] == run_lengths.encode(np.asfortranarray(mask))["counts"].decode()
    assert np.array_equal(run_lengths.decode(runs), mask)
    assert annotation["area"] == run_lengths.area(runs)
    assert annotation["bbox"] == run_lengths.toBbox(runs).tolist()


@seeded
@given(noise_masks)
def test_connected_parts_are_those_that_scipy_labels(mask):
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    expected = {(labels == label).tobytes() for label in range(1, count + 1)}
    found = []
    for part in connected_parts(Region.of(mask)):
        whole = np.zeros(part.size, bool)
        whole[part.box] = part.mask
        assert Region.of(whole).box == part.box
        found.append(whole.tobytes())
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("polygons", [False, True])
@pytest.mark.parametrize("split", [False, True])
def test_coco(tmp_path, polygons, split):
    masks = {
        "猫/a.jpg": MASK,
        "猫/a.webp": MASK[::-1],
        "dog/b.png": ~MASK,
        "dog/c.jpg": MASK & False,
    }
    run = finished_run(tmp_path, masks, orientation=6)
    export(
        run,
        tmp_path / "x",
        to="coco",
        polygons=polygons,
        split=split,
        merge=not split,
        include_absent=True,
    )
    coco = COCO(tmp_path / "x/annotations/instances_default.json")
    for image, photo, regions in zip(coco.imgs.values(), run, (3, 3, 2, 0), strict=True):
        copy = pixels(tmp_path / "x/images/default" / image["file_name"])
        assert difference(copy, decode(photo.source).picture) < 2
        annotations = coco.imgToAnns[image["id"]]
        assert len(annotations) == (regions if split else min(regions, 1))
        assert {coco.cats[each["category_id"]]["name"] for each in annotations} <= {photo.group}
        assert (sum(map(coco.annToMask, annotations)) == photo.mask).all()


@seeded
@given(noise_masks)
def test_a_yolo_row_matches_any_region_and_adds_only_the_cuts_between_regions(mask):
    for part in connected_parts(Region.of(mask)):
        filled = rasterise([row(0, part)], mask.shape)
        assert filled.sum() == filled[part.box].sum()
        assert jaccard(filled[part.box], part.mask) >= 0.98
    filled = rasterise([row(0, Region.of(mask))], mask.shape)
    assert filled[mask].mean() >= 0.98
    assert (filled & ~mask).sum() <= (ndimage.label(mask, np.ones((3, 3)))[1] - 1) * max(mask.shape)


def test_parts_far_apart_are_one_row_with_a_thin_cut():
    mask = np.zeros((100, 400), bool)
    mask[10:50, 10:60] = mask[70:90, 370:390] = True
    filled = rasterise(row(0, Region.of(mask)).splitlines(), mask.shape)
    assert (filled[mask].all(), (filled & ~mask).sum()) == (True, 310)


@pytest.mark.parametrize("size", [(60, 80), (120, 160), (1500, 2000)])
def test_yolo_keeps_holes_and_parts(size):
    mask = ring_and_island(*size)
    assert jaccard(rasterise([row(0, Region.of(mask))], size), mask) >= 0.98


def test_polygons_of_true_masks(shared):
    paths = sorted((shared / "data").glob("*/masks/*/*.png"))[::25]
    masks = [mask for path in paths if (mask := pixels(path) > 0).any()]
    assert len(masks) > 50
    for mask in masks:
        assert jaccard(rasterise([row(0, Region.of(mask))], mask.shape), mask) >= 0.98
        runs = run_lengths.frPyObjects(
            shape(Region.of(mask), polygons=True)["segmentation"], *mask.shape
        )
        assert np.array_equal(run_lengths.decode(run_lengths.merge(runs)), mask)


def discs(count, seed):
    """Discs that touch, at a place of their own."""
    mask, (x, y) = np.zeros((120, 160), np.uint8), np.random.default_rng(seed).integers(0, 50, 2)
    for number in range(count):
        cv2.circle(mask, (int(x) + 22 + 33 * number, int(y) + 30), 17, 1, -1)
    return mask > 0


def test_yolo_is_flat_and_loads_in_supervision(tmp_path):
    sv = pytest.importorskip("supervision")
    masks = {f"no/{index}.jpg": discs(1, index) for index in range(10)}
    masks |= {"[x] #1/images/a.bmp": ~MASK, "[x] #1/b.jpg": MASK, "[x] #1/b.png": MASK & False}
    out = tmp_path / "x"
    exported = export(
        finished_run(tmp_path, masks), out, to="yolo", merge=True, include_absent=True
    )
    data = yaml.safe_load((out / "data.yaml").read_bytes())
    assert data["names"] == {0: "[x] #1", 1: "no"}
    assert exported.instances == {"[x] #1": 2, "no": 10}

    sides = []
    for part in ("train", "val"):
        folders = out / data[part], out / "labels" / part, out / "data.yaml"
        loaded = sv.DetectionDataset.from_yolo(*map(str, folders), force_masks=True)
        sides.append(sorted(int(k) for *_, found in loaded for k in found.class_id))
    assert sides == [[0] + [1] * 8, [0, 1, 1]]
    [labels] = out.glob("labels/*/*_images_a.txt")
    assert jaccard(rasterise(labels.read_text().splitlines(), MASK.shape), ~MASK) >= 0.98


def test_near_copies_stay_on_one_side_and_coco_has_yolos_split(tmp_path):
    masks = {f"a/{shot}-{copy}.jpg": discs(2, shot) for shot in range(6) for copy in range(3)}
    for path, mask in masks.items():
        save(tmp_path / "photos" / path, photograph(mask) + np.uint8(3 * int(path[-5])))
    run = finished_run(tmp_path, masks)
    for to in ("yolo", "coco"):
        export(run, tmp_path / to, to=to, merge=True)

    held = sorted(file.name.removeprefix("a_") for file in tmp_path.glob("yolo/images/val/*"))
    assert len(held) == 3 * len({name[0] for name in held}) > 0
    train, val = (COCO(tmp_path / f"coco/annotations/instances_{p}.json") for p in ("train", "val"))
    assert sorted(each["file_name"][2:] for each in val.imgs.values()) == held
    assert len(train.imgs.keys() | val.imgs.keys()) == 18
    assert {each["score"] for each in val.anns.values()} == {run[0].confidence}


def test_all_three_formats_have_the_same_instances(tmp_path):
    mask, picture = np.zeros((240, 320), bool), np.full((240, 320, 3), 225, np.uint8)
    y, x = np.indices(mask.shape)
    for centre, colour in ((70, (200, 40, 30)), (150, (190, 70, 30)), (230, (210, 30, 60))):
        shade = 1 - (np.hypot(x - centre, y - 120) / 44) ** 2
        picture[shade > 0] = np.outer(0.5 + shade[shade > 0] / 2, colour)
        mask |= shade > 0
    mask[5:7, 5:7] = True
    save(tmp_path / "photos/ball/a.png", picture)
    run = finished_run(tmp_path, {"ball/a.png": mask})
    exports = [export(run, tmp_path / to, to=to) for to in ("coco", "yolo", "voc")]

    assert [each.instances for each in exports] == [{"ball": 3}] * 3
    coco = COCO(tmp_path / "coco/annotations/instances_default.json")
    lines = (tmp_path / "yolo/labels/train/ball_a.txt").read_text().splitlines()
    objects = pixels(tmp_path / "voc/SegmentationObject/ball/a.png")
    for number, (annotation, line) in enumerate(zip(coco.anns.values(), lines, strict=True), 1):
        assert np.array_equal(coco.annToMask(annotation), objects == number)
        assert jaccard(rasterise([line], mask.shape), objects == number) >= 0.98
        assert 80 <= annotation["bbox"][2] <= 90
    assert np.count_nonzero((objects > 0) != mask) == 4


def test_voc(tmp_path):
    run = finished_run(tmp_path, {"cat/a.jpg": MASK, "dog/b c.jpg": MASK}, orientation=8)
    export(run, tmp_path / "x", to="voc", split=True)
    labels = (tmp_path / "x/labelmap.txt").read_text()
    assert labels == "background:0,0,0::\ncat:128,0,0::\ndog:0,128,0::\n"
    assert (tmp_path / "x/ImageSets/Segmentation/default.txt").read_text() == "cat/a\ndog/b c\n"
    with Image.open(tmp_path / "x/SegmentationClass/dog/b c.png") as image:
        assert np.array_equal(image, MASK * 2)
        assert np.array_equal(image.convert("RGB"), MASK[..., None] * (0, 128, 0))
    objects = pixels(tmp_path / "x/SegmentationObject/cat/a.png")
    assert np.array_equal(objects > 0, MASK)
    assert objects.max() == 3


@posix_names
def test_class_names_stay_text_in_a_label_map(tmp_path):
    run = finished_run(tmp_path, {f"{name}/a.jpg": MASK for name in ("#a", "b:c", "background")})
    assert len(export(run, tmp_path / "x", to="voc").notices) == 3
    lines = (tmp_path / "x/labelmap.txt").read_text().splitlines()
    assert [line.split(":")[0] for line in lines] == ["background", "_a", "b_c", "background_"]


@posix_names
@pytest.mark.parametrize("name", ["a\nb.jpg", " a.jpg"])
def test_names_that_a_list_cannot_hold(tmp_path, name):
    run = finished_run(tmp_path, {name: MASK})
    with pytest.raises(CosegError, match="cannot hold these names"):
        export(run, tmp_path / "voc", to="voc")
    export(run, tmp_path / "coco", to="coco")
    assert COCO(tmp_path / "coco/annotations/instances_default.json").imgs[1]["file_name"] == name
    assert files(tmp_path / "coco") == {
        *(f"annotations/instances_{part}.json" for part in ("default", "train", "val")),
        f"images/default/{name}",
    }


@pytest.mark.parametrize("to", ["coco", "yolo"])
@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("name", ["a.jpg", "progressive.jpg", "a.png", "a.webp"])
def test_copies_have_the_very_pixels_and_nothing_else(tmp_path, to, name, orientation):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "secret"}
    text.add_text("Location", "secret")
    options = {"xmp": b"secret", "comment": "secret", "pnginfo": text, "restart_marker_rows": 1}
    options |= {"progressive": "progressive" in name, "icc_profile": swapped_profile()}
    source = save(tmp_path / "photos" / name, photograph(MASK), orientation, exif, **options)
    source.write_bytes(source.read_bytes() + b"\xff\xd8 a secret video \xff\xd9")
    copy = export(finished_run(tmp_path, {name: MASK}), tmp_path / "x", to=to).files[0]
    assert b"secret" not in copy.read_bytes()
    with Image.open(source) as image:
        assert np.array_equal(pixels(copy), ImageOps.exif_transpose(image))
    assert np.array_equal(decode(copy).picture, decode(source).picture)


def test_every_copy_of_the_corpus_has_its_pixels(tmp_path, shared):
    (tmp_path / "photos").mkdir()
    sources = [*shared.glob("formats/*/*.[jp][pn]g"), *shared.glob("cases/*.*")]
    pictures = {}
    for path in (each for each in sources if each.name != "ultrahdr.jpg"):
        pictures[path.name] = decode(Path(shutil.copy(path, tmp_path / "photos"))).picture
    masks = {name: np.ones(picture.shape[:2], bool) for name, picture in pictures.items()}
    exported = export(finished_run(tmp_path, masks), tmp_path / "x", to="coco", merge=True)
    for picture, copy in zip(pictures.values(), exported.files, strict=False):
        assert np.array_equal(decode(copy).picture, picture), copy.name
        with Image.open(copy) as image:
            assert not image.getexif()
        assert copy.read_bytes().endswith((b"\xff\xd9", b"IEND\xaeB`\x82"))


def test_voc_does_not_merge_objects_that_it_cannot_number(tmp_path):
    run = finished_run(tmp_path, {"a.png": np.kron(np.ones((16, 16)), np.eye(4, 4, 3)) > 0})
    with pytest.raises(CosegError, match=r"at most 254 objects a photo, and a\.png has more"):
        export(run, tmp_path / "x", to="voc", split=True)
    assert not (tmp_path / "x").exists()
