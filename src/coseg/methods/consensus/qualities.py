"""What each quality spends its time on."""

from typing import NamedTuple

from coseg.core.options import Quality


class Budget(NamedTuple):
    """The `patches` that describe a photo, the `side` at which SAM sees it, and closer `tiles`."""

    patches: int
    side: int = 0
    tiles: int = 0


QUALITIES: dict[Quality, Budget] = {
    "fast": Budget(432),
    "balanced": Budget(720, 448),
    "best": Budget(1300, 896, 3),
}
