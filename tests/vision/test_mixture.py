import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from coseg.vision.mixture import NOISE, fit_mixture

CENTRES = np.array([[30, 40, 200], [120, 220, 60], [230, 60, 50]])


def blobs(counts, seed=0):
    centres = np.repeat(CENTRES, counts, axis=0)
    return centres + np.random.default_rng(seed).normal(0, 6, centres.shape)


def fit_all(colours, components, **options):
    return fit_mixture(colours, components, np.ones(colours.shape[:-1], bool), **options)


@pytest.mark.parametrize("seed", range(4))
def test_separate_blobs_are_recovered(seed):
    mixture = fit_all(blobs([5000, 3000, 2000], seed), 3, rounds=5)
    order = np.argsort(mixture.means[:, 0])
    np.testing.assert_allclose(mixture.means[order], CENTRES, atol=1)
    np.testing.assert_allclose(mixture.shares[order], [0.5, 0.3, 0.2], atol=0.01)
    np.testing.assert_allclose(mixture.covariances, [(36 + NOISE) * np.eye(3)] * 3, atol=6)


def test_the_likelihood_is_scipys():
    picture = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
    mixture = fit_all(picture, 12)
    terms = [
        np.log(share) + multivariate_normal(mean, covariance).logpdf(picture)
        for share, mean, covariance in zip(*vars(mixture).values(), strict=True)
    ]
    assert len(terms) == 12
    np.testing.assert_allclose(mixture.log_likelihood(picture), logsumexp(terms, axis=0), rtol=1e-5)


def test_rounds_raise_the_likelihood():
    colours = np.random.default_rng(0).gamma(2, 20, (3000, 3))
    means = [fit_all(colours, 5, rounds=n).log_likelihood(colours).mean() for n in range(4)]
    assert np.all(np.diff(means) > 0)


def test_weights_count_as_repeats():
    mixture = fit_mixture(blobs([500] * 3), 2, np.repeat([3.0, 0, 1], 500))
    order = np.argsort(mixture.means[:, 0])
    np.testing.assert_allclose(mixture.means[order], CENTRES[[0, 2]], atol=1)
    np.testing.assert_allclose(mixture.shares[order], [0.75, 0.25], atol=0.01)


def test_a_mask_selects_its_pixels():
    colours, mask = blobs([500] * 3), np.arange(1500) % 3 == 0
    expected = fit_all(colours[mask], 4).means
    np.testing.assert_array_equal(fit_mixture(colours, 4, mask).means, expected)


@pytest.mark.parametrize("weights", [np.ones(5), np.zeros(5), np.zeros(5, bool), np.arange(5) == 0])
def test_one_colour_or_none_gives_one_finite_gaussian(weights):
    mixture = fit_mixture(np.full((5, 3), 255, np.uint8), 12, weights)
    assert mixture.shares.tolist() == [1]
    assert np.isfinite(mixture.log_likelihood(np.array([[0, 0, 0], [255, 255, 255]]))).all()
