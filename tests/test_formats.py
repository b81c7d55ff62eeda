"""Files of format 1, spelled out. Every later release must open them, so these never change."""

import json

import numpy as np
import pytest

import coseg
from coseg.corrections import load_corrections
from coseg.marks import Marks
from coseg.pipeline.job import Job
from coseg.pipeline.model_file import load_model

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
    [item] = job.inputs.items
    assert (item.source, item.hints) == (photos.resolve() / "a" / "0.png", Marks(include=((3, 4),)))
    assert load_corrections(out) == {"9f": Marks(exclude=((5, 6),))}


def test_results_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps(RESULTS | {"format": 2}))
    with pytest.raises(coseg.CosegError, match="Upgrade coseg"):
        coseg.Results.load(tmp_path)


def test_a_consensus_model(tmp_path):
    fields = {"coefficients": {"$array": "0"}, "prototypes": {"$array": "1"}}
    index = {"kind": "coseg model", "format": 1, "method": "consensus"} | {
        "features": "facebook/dinov2-with-registers-small@0d9846e5",
        "model": fields | {"typical_agreement": 0.7},
    }
    arrays = {"0": np.zeros(769, np.float32), "1": np.eye(2, 384, dtype=np.float32)}
    np.savez(tmp_path / "m.npz", index=np.frombuffer(json.dumps(index).encode(), "B"), **arrays)

    method = coseg.Consensus(patches=64)
    model = load_model(tmp_path / "m.npz", method)

    assert not method.apply(model, method.describe(np.zeros((9, 9, 3), np.uint8))).mask.any()
