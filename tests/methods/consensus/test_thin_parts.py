import numpy as np
import pytest

from coseg.core.prompts import NO_PROMPTS, Point, Prompts
from coseg.methods.consensus.colour_cut import ColourCut
from coseg.methods.consensus.features import describe_photo
from coseg.methods.consensus.thin_parts import with_thin_parts
from coseg.methods.consensus.view import Scaling, View
from coseg.networks.dinov2.tokens import Tokens

BODY, HANDLE, WIRE = np.s_[80:140, 60:120], np.s_[104:107, 120:170], np.s_[104:107, :60]


def completed(texture=0, handle=HANDLE, prompts=NO_PROMPTS):
    """A square with a handle that the tokens take for part of it, and a wire that they do not."""
    rng = np.random.default_rng(0)
    picture = np.repeat(rng.integers(200 - texture, 201 + texture, (200, 200, 1)), 3, axis=2)
    body, is_object = np.zeros((2, 200, 200), bool)
    picture[BODY], picture[handle], picture[WIRE] = 120, 120, 40
    body[BODY] = is_object[BODY] = is_object[handle] = True
    tokens = np.eye(2, dtype=np.float32)[is_object.reshape(20, 10, 20, 10).any(axis=(1, 3)) * 1]
    attention = np.zeros((1, 20, 20), np.float32)
    features = describe_photo(picture.astype(np.uint8), Tokens(tokens, tokens, attention))
    mask = with_thin_parts(body, View(features, prompts, Scaling()), ColourCut(features))
    assert mask[BODY].all()
    return mask & ~body


def test_a_handle_is_added_and_a_wire_behind_the_object_is_not():
    added = completed()
    assert added[HANDLE].all()
    assert added.sum() <= added[HANDLE].size + 2


@pytest.mark.parametrize(
    "case",
    [
        {"texture": 40},
        {"handle": np.s_[90:120, 120:170]},
        {"handle": np.s_[104:107, 130:170]},
        {"prompts": Prompts((Point(150, 104, False),), (200, 200))},
    ],
    ids=["on texture", "thick", "apart", "excluded"],
)
def test_what_may_not_be_a_part_is_left(case):
    assert not completed(**case).any()
