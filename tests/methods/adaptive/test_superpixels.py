import numpy as np

from coseg.methods.adaptive.superpixels import graph_superpixels


def test_areas_are_parted_and_specks_are_not():
    picture = np.zeros((40, 40, 3), np.uint8)
    picture[:, 20:] = picture[5, 5] = 200
    labels = graph_superpixels(picture, scale=100, smallest=100)
    assert set(labels.flat) == {0, 1}
    assert labels[5, 5] == labels[30, 5] != labels[30, 35]
