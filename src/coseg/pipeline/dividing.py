"""Dividing one photo's mask into instances. That is slow, so it is done on demand and cached."""

from dataclasses import dataclass

from coseg.core.arrays import Floats, Mask
from coseg.core.photo import Photo
from coseg.core.png import decode_mask, encode_mask
from coseg.core.prediction import bounds_of
from coseg.core.version import SOURCE_VERSION
from coseg.methods.base import AnyMethod
from coseg.pipeline import engine
from coseg.refine.instances import mean_token
from coseg.refine.scene import Scene
from coseg.store.archive import content_hash
from coseg.store.cache import feature_cache
from coseg.vision.regions import Region, separate_objects


@dataclass(frozen=True)
class _Packed:
    masks: tuple[bytes, ...]
    bounds: tuple[tuple[int, int, int, int], ...]


def regions_in(method: AnyMethod, photo: Photo, mask: Mask) -> list[Region]:
    """The instances of a mask that is not empty, the largest first."""
    if (divider := method.divider) is None:
        return separate_objects(mask)

    def compute() -> _Packed:
        tokens = method.tokens(engine.describe(method, photo))
        found = divider(Scene(photo).decoded.picture, mask, tokens)
        found.sort(key=lambda region: -region.area)
        masks = tuple(encode_mask(each.mask) for each in found)
        return _Packed(masks, tuple(bounds_of(each.box) for each in found))

    name = f"{SOURCE_VERSION} {divider} {method.feature_key} {photo.digest} {content_hash(mask)}"
    packed = feature_cache().get(name, _Packed, compute)
    return [
        Region(decode_mask(png), (slice(top, bottom), slice(left, right)), photo.size)
        for png, (top, left, bottom, right) in zip(packed.masks, packed.bounds, strict=True)
    ]


def signatures_of(method: AnyMethod, photo: Photo, regions: list[Region]) -> list[Floats]:
    """What each region shows, as vectors by which kinds are told apart."""
    tokens = method.tokens(engine.describe(method, photo))
    return [mean_token(tokens, *each) for each in regions]
