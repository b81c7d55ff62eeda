import numpy as np
from scipy.spatial.distance import cdist

from coseg.vision.words import learn_words, nearest_words

DESCRIPTORS = np.random.default_rng(0).integers(0, 256, (400, 16), np.uint8)


def test_the_nearest_word_is_the_nearest():
    words = learn_words(DESCRIPTORS, 12)
    nearest = nearest_words(DESCRIPTORS.reshape(20, 20, 16), words)
    np.testing.assert_array_equal(nearest.ravel(), cdist(DESCRIPTORS, words).argmin(axis=1))


def test_words_settle_on_the_clusters():
    clusters = DESCRIPTORS // 32 + np.repeat([[20], [200]], 200, axis=0)
    words = np.sort(learn_words(clusters, 2), axis=0)
    np.testing.assert_allclose(words, np.repeat([[23.5], [203.5]], 16, axis=1), atol=1.5)


def test_equal_descriptors_give_one_word():
    assert learn_words(np.full((30, 4), 7, np.uint8), 8).tolist() == [[7, 7, 7, 7]]
