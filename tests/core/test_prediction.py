import numpy as np
import pytest

from coseg.core.prediction import SURE, Instance, Prediction


@pytest.mark.parametrize("seed", range(10))
def test_logits_keep_their_margins_and_take_the_sign_of_the_mask(seed):
    random = np.random.default_rng(seed)
    mask, logits = np.zeros((60, 70), bool), random.normal(0, 6, (60, 70))
    mask[20:40, 30:] = random.random((20, 40)) > 0.5

    prediction = Prediction.of(mask, 0.5).redrawn(mask, logits)

    [instance] = prediction.instances
    agrees = (mask == (logits > 0))[instance.box] & (np.abs(logits[instance.box]) > 0.1)
    assert np.array_equal(prediction.mask, mask)
    assert np.array_equal(instance.logits[agrees], logits[instance.box][agrees].clip(-SURE, SURE))


def test_an_empty_mask_has_no_instance_and_keeps_its_size():
    prediction = Prediction.of(np.zeros((3, 4), bool), 0.2)
    assert (prediction.instances, prediction.mask.shape) == ((), (3, 4))


def test_the_mask_is_the_union_of_instances_whose_boxes_overlap():
    instances = Instance(np.array([[1, -1]]), (0, 0), 1), Instance(np.array([[-1, 1]]), (0, 1), 1)
    assert Prediction((1, 4), instances, 1).mask.tolist() == [[True, False, True, False]]
