import numpy as np
import pytest

from coseg.core.prediction import Instance, Prediction


@pytest.mark.parametrize("seed", range(10))
def test_logits_have_the_signs_of_their_mask_and_are_unsure_only_at_its_outline(seed):
    mask = np.zeros((60, 70), bool)
    mask[20:40, 30:] = True
    mask[20:25, 30:] = np.random.default_rng(seed).random((5, 40)) > 0.5

    prediction = Prediction.of(mask, 0.5)

    [instance] = prediction.instances
    logits = np.zeros(mask.shape)
    logits[instance.box] = instance.logits
    assert np.array_equal(prediction.mask, mask)
    assert logits[32, 50] > 4 > logits[39, 50] > 0


def test_an_empty_mask_has_no_instance_and_keeps_its_size():
    prediction = Prediction.of(np.zeros((3, 4), bool), 0.2)
    assert (prediction.instances, prediction.mask.shape) == ((), (3, 4))


def test_the_mask_is_the_union_of_instances_whose_boxes_overlap():
    instances = [Instance(np.array([[1 - 2 * x, 2 * x - 1]]), (0, x, 1, x + 2), 1) for x in (0, 1)]
    assert Prediction((1, 4), instances, 1).mask.tolist() == [[True, False, True, False]]
