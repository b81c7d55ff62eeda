"""The shortest path through a layered graph, by dynamic programming."""

from collections.abc import Sequence

from coseg.core.arrays import Floats


def shortest_path(nodes: Sequence[Floats], edges: Sequence[Floats]) -> list[int]:
    """Choose one node of each layer, so that the nodes and the edges between them cost least.

    Parameters
    ----------
    nodes : for each layer, (n,) costs
        An infinite cost bars a node.
    edges : for each layer but the last, (n, n of the next layer) costs
    """
    distance, previous = nodes[0], []
    for layer, edge in zip(nodes[1:], edges, strict=True):
        routes = distance[:, None] + edge
        previous.append(routes.argmin(axis=0))
        distance = routes.min(axis=0) + layer
    path = [int(distance.argmin())]
    for best in reversed(previous):
        path.append(int(best[path[-1]]))
    return path[::-1]
