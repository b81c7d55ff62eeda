import numpy as np

from coseg.methods.adaptive.region_contrast import region_contrast


def ground():
    return np.full((90, 120, 3), (60, 140, 70), np.uint8)


def test_more_contrast_is_more_salient():
    picture = ground()
    picture[30:60, 25:50] = (230, 20, 20)
    picture[30:60, 70:95] = (90, 170, 70)
    saliency = region_contrast(picture)
    assert saliency[45, 37] > 0.95
    assert saliency[45, 82] < 0.5
    assert saliency[10, 10] == 0


def test_a_region_along_the_frame_is_not_salient():
    picture = ground()
    picture[:25] = (40, 60, 250)
    picture[45:70, 45:75] = (200, 160, 60)
    saliency = region_contrast(picture)
    assert saliency[12, 60] == 0
    assert saliency[57, 60] > 0.95


def test_an_object_of_a_rare_colour_is_salient():
    picture = ground()
    picture[40:50, 55:65] = 255
    assert region_contrast(picture)[45, 60] > 0.9


def test_nothing_stands_out_in_a_flat_picture():
    assert not region_contrast(ground()).any()
