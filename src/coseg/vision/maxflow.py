"""Minimum cuts by the two search trees of Boykov and Kolmogorov (PAMI 2004)."""

import numpy as np

from coseg.core.arrays import Integers, Mask
from coseg.vision.kernel import kernel

# A tree's label is also the sign of its terminal capacities.
SOURCE, FREE, SINK = 1, 0, -1
# A node's parent is a slot of its own row, or one of these.
TERMINAL, ORPHAN = -1, -2
UNREACHABLE = 1 << 30


@kernel
def minimum_cut(heads: Integers, capacity: Integers, terminal: Integers) -> Mask:
    """The smallest source side of a minimum cut. Both capacities are left as residuals.

    Parameters
    ----------
    heads : (nodes, slots) int32
        The node that each arc leads to, or -1 for none. Slots are paired: the reverse of the arc
        in slot ``k`` is in slot ``k ^ 1`` of its head.
    capacity : (nodes, slots) int32
    terminal : (nodes,) int32
        The capacity from the source where positive, to the sink where negative.
    """
    nodes, slots = heads.shape
    _drain_short_paths(heads, capacity, terminal)
    tree = np.sign(terminal).astype(np.int8)
    parent = np.full(nodes, TERMINAL, np.int8)
    depth = np.ones(nodes, np.int32)  # Distance to the terminal, as known at `checked`.
    checked = np.zeros(nodes, np.int32)
    orphans = np.empty(nodes, np.int32)

    # A ring buffer of the nodes from which a tree may still grow.
    active = np.empty(nodes + 1, np.int32)
    is_active = tree != FREE
    first, last = 0, 0
    for node in range(nodes):
        if is_active[node]:
            active[last] = node
            last += 1

    clock = 0
    while first != last:
        node = active[first]
        side = tree[node]
        bridge = -1
        for slot in range(slots if side != FREE else 0):
            other = heads[node, slot]
            if other < 0 or tree[other] == side:
                continue
            if (capacity[node, slot] if side == SOURCE else capacity[other, slot ^ 1]) == 0:
                continue
            if tree[other] != FREE:
                bridge = slot
                break
            tree[other], parent[other] = side, slot ^ 1
            depth[other], checked[other] = depth[node] + 1, checked[node]
            if not is_active[other]:
                is_active[other], active[last] = True, other
                last = last + 1 if last < nodes else 0
        if bridge < 0:
            is_active[node] = False
            first = first + 1 if first < nodes else 0
            continue

        clock += 1
        if side == SINK:
            node, bridge = heads[node, bridge], bridge ^ 1
        waiting = _augment(heads, capacity, terminal, parent, orphans, node, bridge)

        while waiting:
            waiting -= 1
            node = orphans[waiting]
            side = tree[node]
            depth[node] = UNREACHABLE
            for slot in range(slots):
                other = heads[node, slot]
                if other < 0 or tree[other] != side:
                    continue
                if capacity[other, slot ^ 1] if side == SOURCE else capacity[node, slot]:
                    distance = _depth(heads, parent, depth, checked, clock, other) + 1
                    if distance < depth[node]:
                        bridge, depth[node] = slot, distance
            if depth[node] < UNREACHABLE:
                parent[node], checked[node] = bridge, clock
                continue

            # Nothing adopts it: its children are orphans too, and its neighbours may grow again.
            tree[node] = FREE
            for slot in range(slots):
                other = heads[node, slot]
                if other < 0 or tree[other] != side:
                    continue
                if parent[other] == slot ^ 1:
                    parent[other], orphans[waiting] = ORPHAN, other
                    waiting += 1
                residual = capacity[other, slot ^ 1] if side == SOURCE else capacity[node, slot]
                if residual and not is_active[other]:
                    is_active[other], active[last] = True, other
                    last = last + 1 if last < nodes else 0
    source_side: Mask = tree == SOURCE
    return source_side


@kernel
def _drain_short_paths(heads: Integers, capacity: Integers, terminal: Integers) -> None:
    """Saturate the paths of one inner arc, which need no search."""
    for node in range(len(heads)):
        for slot in range(heads.shape[1]):
            if terminal[node] <= 0:
                break
            other = heads[node, slot]
            if other >= 0 and terminal[other] < 0:
                flow = min(terminal[node], capacity[node, slot], -terminal[other])
                terminal[node] -= flow
                terminal[other] += flow
                capacity[node, slot] -= flow
                capacity[other, slot ^ 1] += flow


@kernel
def _augment(
    heads: Integers,
    capacity: Integers,
    terminal: Integers,
    parent: Integers,
    orphans: Integers,
    tail: int,
    bridge: int,
) -> int:
    """Saturate the path over the arc `bridge` of `tail`; list the nodes cut off and count them."""
    head = heads[tail, bridge]
    flow = capacity[tail, bridge]
    for side in (SOURCE, SINK):
        node = tail if side == SOURCE else head
        while parent[node] != TERMINAL:
            slot = parent[node]
            above = heads[node, slot]
            flow = min(flow, capacity[above, slot ^ 1] if side == SOURCE else capacity[node, slot])
            node = above
        flow = min(flow, side * terminal[node])

    capacity[tail, bridge] -= flow
    capacity[head, bridge ^ 1] += flow
    count = 0
    for side in (SOURCE, SINK):
        node = tail if side == SOURCE else head
        while parent[node] != TERMINAL:
            slot = parent[node]
            above = heads[node, slot]
            capacity[above, slot ^ 1] -= side * flow
            capacity[node, slot] += side * flow
            if (capacity[above, slot ^ 1] if side == SOURCE else capacity[node, slot]) == 0:
                parent[node], orphans[count] = ORPHAN, node
                count += 1
            node = above
        terminal[node] -= side * flow
        if terminal[node] == 0:
            parent[node], orphans[count] = ORPHAN, node
            count += 1
    return count


@kernel
def _depth(
    heads: Integers, parent: Integers, depth: Integers, checked: Integers, clock: int, start: int
) -> int:
    """The distance from `start` to its terminal, noted along the path for the next query."""
    node, steps = start, 0
    while checked[node] != clock:
        if parent[node] == ORPHAN:
            return UNREACHABLE
        if parent[node] == TERMINAL:
            checked[node], depth[node] = clock, 1
            break
        node, steps = heads[node, parent[node]], steps + 1
    total: int = steps + depth[node]
    node = start
    for step in range(steps):
        checked[node], depth[node] = clock, total - step
        node = heads[node, parent[node]]
    return total
