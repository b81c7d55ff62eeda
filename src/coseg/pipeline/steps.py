"""The work on one photo or one sample. Each step can run in a thread or on another machine."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import cv2
import numpy as np

from coseg.arrays import Mask, Size
from coseg.cache import feature_cache
from coseg.edges.outline import full_size_mask
from coseg.edition import EDITION
from coseg.errors import UnreadablePhotoError
from coseg.methods.base import AnyMethod, Hint, ParallelMap, Segment
from coseg.photos.decode import Photo, decode, digest, upright_size
from coseg.pipeline.archive import pack, rebuild, unpack
from coseg.pipeline.inputs import Item
from coseg.png import decode_mask, encode_mask
from coseg.report.preview import preview
from coseg.vision.resize import resize_mask, size_with_area
from coseg.workers import full_size_photos

Output = TypeVar("Output")


@dataclass(frozen=True)
class Failure:
    """Stands for the output of a step whose photo cannot be read."""

    message: str


@dataclass(frozen=True)
class Attempt(Generic[Output]):
    """A step that returns a `Failure` for an unreadable photo, so that the other photos finish."""

    step: Callable[..., Output]

    def __call__(self, *arguments: Any) -> Output | Failure:
        try:
            return self.step(*arguments)
        except UnreadablePhotoError as error:
            return Failure(str(error))


@dataclass(frozen=True)
class Fit:
    """A group's model (None if no photo could be read), and its sample's segments by `identity`."""

    model: Any = None
    segments: dict[str, Segment] = field(default_factory=dict)


@dataclass(frozen=True)
class Finished:
    """One photo's answer, as the files to write."""

    mask: bytes
    preview: bytes
    size: Size
    is_empty: bool
    confidence: float
    details: dict[str, float]


def identify(item: Item) -> tuple[Size, str]:
    """A photo's size and the digest of its content. A refused header spares reading the rest."""
    return upright_size(item.source), digest(item.source)


def identity(item: Item) -> str:
    """Equal for photos that must get one answer, and sorts them regardless of name and order."""
    return f"{item.digest} {item.marks.fingerprint()}"


def describe(method: AnyMethod, item: Item) -> Any:
    """A photo's features."""

    def compute() -> Any:
        with full_size_photos.holding(item.size):
            picture = _read(item, method.pixels).picture
        return method.describe(picture)

    key = f"{method.name} {method.feature_key} {item.digest}"
    return _cached(key, method.features_type, compute)


def _read(item: Item, pixels: int | None = None) -> Photo:
    """A photo that still has its digest, under which all that follows from it is cached."""
    photo = decode(item.source, pixels)
    if isinstance(item.source, Path) and digest(item.source) != item.digest:
        raise UnreadablePhotoError("The file changed during the run. Repeat the run.")
    return photo


def _cached(key: str, kind: type[Output], compute: Callable[[], Output]) -> Output:
    cache, key = feature_cache(), f"{EDITION} {key}"
    if data := cache.read(key):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            return cast(Output, rebuild(kind, unpack(data)["value"]))
    value = compute()
    cache.write(key, pack({"value": value}))
    return value


def hint_for(method: AnyMethod, item: Item) -> Hint | None:
    """A photo's marks as the method takes them, free of the photo's size."""
    if not (item.marks and method.takes_hints):
        return None
    if (mask := item.marks.mask()) is not None:
        return Hint(resize_mask(mask, size_with_area(mask.shape, method.pixels)))
    height, width = item.size
    include, exclude = (
        tuple(sorted(((x + 0.5) / width, (y + 0.5) / height) for x, y in points))
        for points in (item.marks.include, item.marks.exclude)
    )
    return Hint(include=include, exclude=exclude)


def learn(
    method: AnyMethod,
    items: Sequence[Item],
    parallel: ParallelMap | None = None,
    on_described: Callable[[Item], object] = id,
) -> Fit:
    """Fit a group's sample: every hinted photo, and the others with the lowest digests.

    Copies count once, and an unreadable photo gives its place to the next.
    """
    parallel = parallel or cast(ParallelMap, map)
    distinct = sorted({identity(item): item for item in items}.items())
    hinted = [item for _, item in distinct if item.marks and method.takes_hints]
    waiting = [item for _, item in distinct if not (item.marks and method.takes_hints)]
    waiting, wanted = hinted + waiting, len(hinted) + method.sample_size
    sample: list[tuple[Item, Any]] = []
    while batch := waiting[: wanted - len(sample)]:
        del waiting[: len(batch)]
        outputs = parallel(partial(Attempt(describe), method), batch)
        for item, output in zip(batch, outputs, strict=True):
            on_described(item)
            if not isinstance(output, Failure):
                sample.append((item, output))
    if not sample:
        return Fit()
    chosen, features = zip(*sorted(sample, key=lambda pair: identity(pair[0])), strict=True)
    model, segments = method.fit(features, [hint_for(method, item) for item in chosen], parallel)
    return Fit(model, dict(zip(map(identity, chosen), segments, strict=True)))


def answer(method: AnyMethod, model: Any, item: Item, segment: Segment | None) -> Finished:
    """Finish a photo, after applying the model if the fit left it without a segment."""
    if segment is None:
        segment = method.apply(model, describe(method, item), hint_for(method, item))
    segment = redrawn(method, item, segment)

    def compute() -> Finished:
        with full_size_photos.holding(item.size):
            return finish(item, segment)

    # For a large photo this is the slowest step, and a rerun mostly gives the same segment.
    answered = repr((segment.mask.shape, segment.confidence, segment.details)).encode()
    content = hashlib.sha256(answered + segment.mask.tobytes()).hexdigest()
    return _cached(f"finished {identity(item)} {content}", Finished, compute)


def redrawn(method: AnyMethod, item: Item, segment: Segment) -> Segment:
    """A segment after its method's last step, if it has one."""
    if (redrawing := segment.redrawing) is None:
        return segment

    def compute() -> bytes:
        with full_size_photos.holding(item.size):
            picture = _read(item, redrawing.pixels).picture
        return encode_mask(redrawing(picture))

    content = hashlib.sha256(pickle.dumps(redrawing)).hexdigest()  # Never unpickled.
    png = _cached(f"redrawn {method.feature_key} {item.digest} {content}", bytes, compute)
    return replace(segment, mask=decode_mask(png), redrawing=None)


def finish(item: Item, segment: Segment) -> Finished:
    """Bring a segment to its photo's full size, obey the marks to the pixel, and encode it."""
    photo, mask, confidence = _read(item), item.marks.mask(), 1.0
    if mask is None:
        mask, confidence = full_size_mask(segment.mask, photo.picture), segment.confidence
        if photo.opaque is not None:
            mask &= photo.opaque
        _obey_points(mask, item)
    return Finished(
        mask=encode_mask(mask),
        preview=preview(photo.picture, mask),
        size=photo.size,
        is_empty=not mask.any(),
        confidence=round(float(confidence), 4),
        details={name: round(float(value), 4) for name, value in segment.details.items()},
    )


def _obey_points(mask: Mask, item: Item) -> None:
    """The method obeys points at its own size; one beside the outline can still end up wrong."""
    points = [(point, 1) for point in item.marks.include]
    points += [(point, 0) for point in item.marks.exclude]
    for radius in (max(mask.shape) // 300, 0):
        for (x, y), value in points:
            if mask[y, x] != value:
                cv2.circle(mask.view(np.uint8), (x, y), radius, (value,), cv2.FILLED)
