"""Files of each format, spelled out. Every later release must open them, so these never change."""

import json

import numpy as np
import pytest

import coseg
from coseg.core.grids import resize_mask
from coseg.core.prompts import Point
from coseg.io.decode import decode
from coseg.pipeline.job import Job
from coseg.store.corrections import load_corrections
from coseg.store.model_file import load_model
from tests.colours import squares, write_photo
from tests.rows import left_of, regions

RESULTS = {
    "format": 1,
    "version": "0.1.0",
    "photos": ["/gone/photos", "../photos"],
    "method": "consensus",
    "parameters": {"quality": "fast", "device": "auto", "no_absent": False, "rounds": 4},
    "model": None,
    "device": "cpu (int8)",
    "seconds": 1.5,
    "notices": [],
    "skipped": {},
    "learned": {},
    "images": [
        {"path": "a/0.png", "mask": "masks/a/0.png", "status": "found", "confidence": 0.9}
        | {"group": "a", "height": 120, "width": 160, "hints": {"include": [[3, 4]]}}
    ],
}


def test_results_and_corrections(photos, out):
    out.mkdir()
    (out / "results.json").write_text(json.dumps(RESULTS))
    entry = {"path": "a/0.png", "sha256": "9f", "exclude": [[5, 6]]}
    (out / "corrections.json").write_text(json.dumps({"format": 1, "corrections": [entry]}))

    job = Job.of(coseg.Results.load(out))

    assert job.method == coseg.Consensus(quality="fast", rounds=4)
    [photo] = job.inputs.photos
    assert (photo.source, photo.given) == (photos.resolve() / "a" / "0.png", (Point(3, 4, True),))
    assert load_corrections(out) == {"9f": (Point(5, 6, False),)}


def test_results_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps(RESULTS | {"format": 2}))
    with pytest.raises(coseg.CosegError, match="Upgrade coseg"):
        coseg.Results.load(tmp_path)


def opened(folder, method, features, model, number=1):
    """Write a model file by hand, with each array of `model` under a number, and load it."""
    arrays = {}

    def reference(array):
        arrays[name := str(len(arrays))] = array
        return {"$array": name}

    index = {"kind": "coseg model", "format": number, "method": method.name, "features": features}
    text = json.dumps(index | {"model": model}, default=reference)
    np.savez(folder / "m.npz", index=np.frombuffer(text.encode(), "B"), **arrays)
    return load_model(folder / "m.npz", method.model_kind)


def test_a_consensus_model(tmp_path):
    fields = {
        "coefficients": np.zeros(769, np.float32),
        "prototypes": np.eye(2, 384, dtype=np.float32),
        "typical_agreement": 0.7,
    }
    method = coseg.Consensus(patches=64)
    model = opened(tmp_path, method, "facebook/dinov2-with-registers-small@0d9846e5", fields)

    assert not method.predict(model, method.describe(np.zeros((9, 9, 3), np.uint8))).mask.any()


def test_a_consensus_model_of_format_2(tmp_path):
    method = coseg.Consensus(patches=64)
    features = method.describe(np.zeros((9, 9, 3), np.uint8))
    histograms = np.full((2, 5 * 7 * 7), 1 / 490, np.float32)
    # The key of a black patch: its two tokens, and its colour on the lattice.
    colour = np.zeros((5, 7, 7))
    colour[0, 3, 3] = 0.6
    key = np.hstack([features.semantic[4, 4], features.appearance[4, 4], colour.ravel()]) / 1.54
    fields = {
        "coefficients": np.append(np.zeros(768), 0.01).astype(np.float32),
        "prototypes": features.semantic[4, 3:5].astype(np.float32),
        "typical_agreement": 0.7,
        "corrections": [{"keys": np.float16([key]), "weights": np.float32([9])}],
        "livery": {"photos": [histograms] * 4, "wanted": [histograms[:1]], "typical": 0.9},
    }
    name = "facebook/dinov2-with-registers-small@0d9846e5"

    assert method.predict(opened(tmp_path, method, name, fields, 2), features).mask.mean() > 0.5


def test_the_things_of_a_consensus_model_of_format_2(tmp_path):
    red, blue = np.eye(2, 4, dtype=np.float32)[:, None]
    fields = {
        "coefficients": np.zeros(769, np.float32),
        "prototypes": np.eye(2, 384, dtype=np.float32),
        "typical_agreement": 0.7,
        "things": {"photos": [red] * 3, "wanted": [blue]},
    }
    name = "facebook/dinov2-with-registers-small@0d9846e5"
    things = opened(tmp_path, coseg.Consensus(), name, fields, 2).region_tokens

    assert left_of("r b g", things.without_strays(regions("r b g"))) == "r b  "


def squares_found(method, model, folder):
    """Whether the model takes the red square of a photo, and the blue one."""
    write_photo(folder / "photo.png", 0)
    segment = method.predict(model, method.describe(decode(folder / "photo.png").picture))
    return squares(resize_mask(segment.mask, (120, 160)))


@pytest.mark.parametrize(("wanted", "expected"), [(448, (True, False)), (7, (False, True))])
def test_an_adaptive_model(tmp_path, wanted, expected):
    # Both rows start with 8 x 8 x 8 colours: bin 448 is red, 7 is blue and 73 is dark grey.
    inside, outside = np.zeros((2, 2, 512 + 64 + 128 + 64 + 168), np.float32)
    inside[:, wanted] = outside[:, 73] = 1
    odds = np.zeros(512 + 128 + 64 + 144, np.float32)
    odds[:512] = -5
    odds[wanted] = 5
    fields = {
        "vocabulary": {
            "shape": np.eye(64, 60, dtype=np.float32),
            "sift": np.eye(128, 128, dtype=np.float32),
            "self_similarity": np.eye(64, 36, dtype=np.float32),
        },
        "exemplars": {"inside": inside, "outside": outside},
        "weights": np.array([1.0, 0, 0, 0, 0]),
        "confidences": np.array([1, 0.5]),
        "odds": odds,
    }
    method = coseg.Adaptive()
    model = opened(tmp_path, method, "adaptive-2", fields)

    assert squares_found(method, model, tmp_path) == expected
    order = ["colour", "shape", "SIFT", "self-similarity", "PHOG"]
    assert list(method.learned(model)["Feature weights"]) == order


@pytest.mark.parametrize(
    ("wanted", "expected"), [((230, 0, 0), (True, False)), ((0, 0, 230), (False, True))]
)
def test_a_shape_transfer_model(tmp_path, wanted, expected):
    def mixture(*means):
        return {
            "shares": np.full(len(means), 1 / len(means)),
            "means": np.array(means, float),
            "covariances": np.tile(100 * np.eye(3), (len(means), 1, 1)),
        }

    partners = [
        {"descriptors": np.zeros((*grid, 128), np.uint8), "mask": np.zeros(size, bool)}
        for grid, size in (((40, 60), (200, 300)), ((57, 43), (283, 212)))
    ]
    fields = {"partners": partners, "colours": [mixture(wanted), mixture(wanted[::-1], (40,) * 3)]}
    method = coseg.ShapeTransfer()
    model = opened(tmp_path, method, "shape-transfer-1-area-60000-stride-5", fields)

    assert squares_found(method, model, tmp_path) == expected
