"""The weighted graph W over patches (section 3.1). Patches are numbered photo after photo."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from coseg.core.arrays import Array, Floats, Integers
from coseg.methods.shape_transfer.labels import Sparse
from coseg.methods.shape_transfer.matching import match
from coseg.vision.sift import LENGTH


def link(
    source: Array,
    partners: Sequence[Array],
    own: int | None = None,
    *,
    stride: int,
    weigh: Callable[[Array, Array, Integers], Floats],
) -> Sparse:
    """One photo's rows of W: each patch has one match in each partner, and weights for them.

    Parameters
    ----------
    source, partners : (rows, columns, 128) uint8
        The descriptors at the centres of the patches.
    own
        The place of `source` among `partners`, if it is one. It is not matched to itself.
    weigh
        With the signature of `convex_weights`.

    Returns
    -------
    (patches of source, patches of all partners) sparse array, whose rows sum to 1.
    """
    pool = [partner.reshape(-1, LENGTH) for partner in partners]
    starts = np.cumsum([0, *map(len, pool)])
    neighbours = np.column_stack(
        [
            start + match(source, partner, stride).ravel()
            for index, (start, partner) in enumerate(zip(starts[:-1], partners, strict=True))
            if index != own
        ]
    )
    weights = weigh(source.reshape(-1, LENGTH), np.concatenate(pool), neighbours)
    used = weights > 0
    entries = weights[used], (used.nonzero()[0], neighbours[used])
    return sparse.csr_array(entries, shape=(len(neighbours), starts[-1]))
