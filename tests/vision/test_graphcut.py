import itertools

import numpy as np
import pytest

from coseg.vision.graphcut import STEPS, contrast_links, cut


def pairs(height, width):
    for (step, (down, right)), y, x in itertools.product(
        enumerate(STEPS), range(height), range(width)
    ):
        if y + down < height and 0 <= x + right < width:
            yield step, (y, x), (y + down, x + right)


@pytest.mark.parametrize("seed", range(8))
def test_the_cut_is_the_best_of_all_masks(seed):
    rng = np.random.default_rng(seed)
    preference = rng.normal(size=(3, 4))
    preference[rng.integers(3), rng.integers(4)] = rng.choice([-np.inf, np.inf])
    links = rng.random((4, 3, 4), np.float32)

    def gain(masks):
        outline = sum(links[s, *a] * (masks[:, *a] != masks[:, *b]) for s, a, b in pairs(3, 4))
        return (masks * preference.clip(-99, 99)).sum(axis=(1, 2)) - 0.4 * outline

    every_mask = np.array(list(itertools.product([False, True], repeat=12))).reshape(-1, 3, 4)
    best = gain(every_mask).max()
    assert gain(cut(preference, links, 0.4)[None])[0] == pytest.approx(best, abs=0.02)


def test_links_follow_their_formula():
    image = np.random.default_rng(0).integers(0, 256, (5, 6, 3), np.uint8)
    links = contrast_links(image, floor=0.1, scale=9000)
    for step, a, b in pairs(5, 6):
        square = np.sum((image[a].astype(float) - image[b]) ** 2)
        expected = (np.exp(-square / 9000) + 0.1) / np.hypot(*STEPS[step])
        assert links[step, *a] == pytest.approx(expected, rel=1e-4)


def test_the_outline_snaps_to_an_edge():
    image = np.zeros((20, 20, 3), np.uint8)
    image[:, 13:] = 200
    preference = np.zeros((20, 20))
    preference[:, :3], preference[:, 17:] = -np.inf, np.inf
    assert np.array_equal(cut(preference, contrast_links(image), 10), image[..., 0] > 0)


def test_a_wholly_fixed_mask_needs_no_graph():
    preference = np.array([[np.inf, -np.inf]])
    links = contrast_links(np.zeros((1, 2, 3), np.uint8))
    assert cut(preference, links, 1).tolist() == [[True, False]]
