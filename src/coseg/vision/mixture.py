"""Gaussian mixtures of colours, fitted with no random start."""

from dataclasses import dataclass

import numpy as np

from coseg.core.arrays import Array, Floats
from coseg.vision.kernel import kernel

# More colours than this change a fit very little and cost their share of time.
MOST_COLOURS = 4096
NOISE = 4.0
"""The variance added in each channel, which keeps a flat colour's density finite."""
_PRODUCTS = np.array([[4, 5, 6], [5, 7, 8], [6, 8, 9]])
"""Where `_sums` puts the product of each two channels."""


@dataclass(frozen=True)
class Mixture:
    """A density over three channels.

    Attributes
    ----------
    shares : (components,) floats that sum to 1
    means : (components, 3) floats
    covariances : (components, 3, 3) floats
    """

    shares: Floats
    means: Floats
    covariances: Floats

    def log_likelihood(self, colours: Array) -> Floats:
        """The log density of ``(..., 3)`` colours, as ``(...)`` float32. It is always finite."""
        terms = self._log_terms(_channels(colours))
        largest = _exponentiate(terms)
        log_density: Floats = largest + np.log(terms.sum(axis=0))
        return log_density.reshape(colours.shape[:-1])

    def _log_terms(self, channels: Floats) -> Floats:
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        peaks = np.log(self.shares * np.linalg.det(whiteners)) - 1.5 * np.log(2 * np.pi)
        return _quadratics(
            channels, *(a.astype(np.float32) for a in (peaks, self.means, whiteners))
        )


def fit_mixture(colours: Array, components: int, weights: Array, *, rounds: int = 2) -> Mixture:
    """Fit by splitting along principal axes (Orchard and Bouman, 1991), then by EM.

    Parameters
    ----------
    colours : (..., 3) array, on a scale of about 0 to 255
    components
        The most Gaussians. Fewer are used where there are fewer distinct colours.
    weights : (...) non-negative floats or booleans
        How much each colour counts. A mask selects its pixels.
    rounds
        Of expectation and maximisation.

    Returns
    -------
    Mixture
        With no colour, or no weight, one wide Gaussian around mid-grey.
    """
    channels = _channels(_even_sample(colours.reshape(-1, 3), weights))
    if channels.size == 0:
        return Mixture(np.ones(1), np.full((1, 3), 127.5), np.eye(3)[None] * 255**2 / 12)
    mixture = _maximise(channels, _split(channels, components))
    for _ in range(rounds):
        memberships = mixture._log_terms(channels)
        _exponentiate(memberships)
        mixture = _maximise(channels, memberships / memberships.sum(axis=0))
    return mixture


def _channels(colours: Array) -> Floats:
    return np.ascontiguousarray(colours.reshape(-1, 3).T, np.float32)


def _even_sample(colours: Array, weights: Array) -> Array:
    """Colours at equal steps of cumulative weight, so that each of them counts the same."""
    if weights.dtype == bool:
        chosen = np.flatnonzero(weights)
        count = min(len(chosen), MOST_COLOURS)
        return colours[chosen[np.arange(count) * len(chosen) // max(count, 1)]]
    if not weights.any():
        return colours[:0]
    cumulative = np.cumsum(weights, dtype=np.float64)
    steps = (np.arange(MOST_COLOURS) + 0.5) * (cumulative[-1] / MOST_COLOURS)
    sample: Array = colours[np.searchsorted(cumulative, steps)]
    return sample


def _exponentiate(terms: Floats) -> Floats:
    """Replace terms by exp(term - largest of its column), and return those largest."""
    largest: Floats = terms.max(axis=0)
    terms -= largest
    # The clip keeps exp away from subnormal numbers, which are slow.
    np.exp(np.maximum(terms, -30, out=terms), out=terms)
    return largest


def _maximise(channels: Floats, memberships: Floats) -> Mixture:
    counts, means, covariances = _moments(channels, memberships)
    return Mixture(counts / counts.sum(), means, covariances + NOISE * np.eye(3))


@kernel
def _quadratics(channels: Floats, peaks: Floats, means: Floats, whiteners: Floats) -> Floats:
    terms = np.empty((len(peaks), channels.shape[1]), np.float32)
    for k in range(len(peaks)):
        (aa, _, _), (ba, bb, _), (ca, cb, cc) = whiteners[k]
        peak, (mean_a, mean_b, mean_c) = peaks[k], means[k]
        for n in range(channels.shape[1]):
            a, b, c = channels[0, n] - mean_a, channels[1, n] - mean_b, channels[2, n] - mean_c
            square = (aa * a) ** 2 + (ba * a + bb * b) ** 2 + (ca * a + cb * b + cc * c) ** 2
            terms[k, n] = peak - np.float32(0.5) * square
    return terms


def _moments(channels: Floats, memberships: Floats) -> tuple[Floats, Floats, Floats]:
    """The count, mean and covariance of each row of `memberships`."""
    sums = _sums(channels, memberships)
    counts = sums[:, 0]
    means, squares = sums[:, 1:4] / counts[:, None], sums[:, _PRODUCTS] / counts[:, None, None]
    return counts, means, squares - means[:, :, None] * means[:, None]


@kernel
def _sums(channels: Floats, memberships: Floats) -> Floats:
    """For each row of `memberships`, the weighted sums of 1, the channels and their products."""
    sums = np.empty((len(memberships), 10))
    for k in range(len(memberships)):
        count = sa = sb = sc = aa = ab = ac = bb = bc = cc = 0.0
        for n in range(channels.shape[1]):
            share = np.float64(memberships[k, n])
            a, b, c = channels[0, n], channels[1, n], channels[2, n]
            wa, wb, wc = share * a, share * b, share * c
            count, sa, sb, sc = count + share, sa + wa, sb + wb, sc + wc
            aa, ab, ac = aa + wa * a, ab + wa * b, ac + wa * c
            bb, bc, cc = bb + wb * b, bc + wb * c, cc + wc * c
        for index, total in enumerate((count, sa, sb, sc, aa, ab, ac, bb, bc, cc)):
            sums[k, index] = total
    return sums


def _split(channels: Floats, components: int) -> Floats:
    """Memberships of clusters made by halving, again and again, the one with the longest axis."""
    memberships = np.zeros((components, channels.shape[1]), np.float32)
    memberships[0] = 1
    lengths, planes = np.zeros(components), np.zeros((components, 4))
    changed = [0]
    for new in range(1, components):
        _, means, covariances = _moments(channels, memberships[changed])
        variances, axes = np.linalg.eigh(covariances)
        lengths[changed], planes[changed, :3] = variances[:, 2], axes[:, :, 2]
        planes[changed, 3] = (axes[:, :, 2] * means).sum(axis=1)
        old = int(lengths.argmax())
        if lengths[old] < 1e-3:
            return memberships[:new]
        memberships[new] = memberships[old] * (planes[old, :3] @ channels > planes[old, 3])
        memberships[old] -= memberships[new]
        changed = [old, new]
    return memberships
