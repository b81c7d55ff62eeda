from types import SimpleNamespace

import numpy as np
import pytest

import coseg
from coseg.methods.consensus.holes import without_false_holes

BACKGROUND, OBJECT, LABEL = np.eye(3, dtype=np.float32)
BODY, GAP, NOTCH = np.s_[3:9, 3:9], np.s_[5:7, 5:7], np.s_[3:5, 5:7]


def pixels(patches):
    chosen = np.zeros((12, 12), bool)
    chosen[patches] = True
    return chosen.repeat(10, 0).repeat(10, 1)


def added(body=BODY, gap=GAP, token=LABEL, score=0.7, excluded=np.s_[:0]):
    semantic, scores = np.tile(BACKGROUND, (12, 12, 1)), np.zeros((12, 12))
    semantic[body], scores[body] = OBJECT, 1
    semantic[gap], scores[gap] = token, score
    view = SimpleNamespace(semantic=semantic.reshape(-1, 3), grid=(12, 12))
    mask = pixels(body) & ~pixels(gap)
    return mask ^ without_false_holes(mask, view, scores.ravel(), pixels(excluded))


def test_a_label_is_filled():
    np.testing.assert_array_equal(added(), pixels(GAP))


@pytest.mark.parametrize(
    "case",
    [
        {"token": BACKGROUND},
        {"score": 0.3},
        {"excluded": np.s_[5, 5]},
        {"gap": NOTCH},
        {"body": np.s_[:]},
    ],
    ids=["background shows", "something in front", "excluded", "open", "nothing to compare"],
)
def test_what_may_be_a_real_gap_is_left(case):
    assert not added(**case).any()


def test_a_white_label_on_a_backpack_before_white_rocks_is_kept(shared):
    mask = coseg.segment(shared / "data/subjects/images/backpack")[2].mask

    assert mask[1008:1038, 910:950].all()
