"""From photos to masks. Runs, reviews and benchmarks all call this, here or on other machines."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, cast

import numpy as np

from coseg.core.arrays import Floats, Size
from coseg.core.errors import UnreadablePhotoError
from coseg.core.photo import Photo
from coseg.core.png import encode_mask
from coseg.core.prediction import Prediction
from coseg.core.prompts import NO_PROMPTS, Prompts, fingerprint
from coseg.core.version import SOURCE_VERSION
from coseg.core.workers import Workers, full_size_photos
from coseg.io.decode import upright_size
from coseg.io.identity import digest
from coseg.methods.base import AnyMethod, ParallelMap
from coseg.refine.scene import Scene
from coseg.refine.stages import Stage
from coseg.report.preview import preview
from coseg.store.archive import content_hash
from coseg.store.cache import feature_cache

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
    """A group's model (None if no photo could be read), and its sample's predictions by `key`.

    A method that knows kinds also gives the `signatures` of that sample.
    """

    model: Any = None
    predictions: dict[str, Prediction] = field(default_factory=dict)
    signatures: tuple[Floats, ...] = ()


@dataclass(frozen=True)
class Answer:
    """One photo's final prediction, as the files to write."""

    mask: bytes
    preview: bytes
    is_empty: bool
    confidence: float
    details: dict[str, float]


def identify(photo: Photo) -> tuple[Size, str]:
    """A photo's size and the digest of its content. A refused header spares reading the rest."""
    return upright_size(photo.source), digest(photo.source)


def key(method: AnyMethod, photo: Photo) -> str:
    """Equal for photos that a method cannot tell apart. It sorts them regardless of their names."""
    return f"{photo.digest} {fingerprint(_prompts_for(method, photo).items)}"


def describe(method: AnyMethod, photo: Photo) -> Any:
    """A photo's features."""

    def compute() -> Any:
        with full_size_photos.holding(photo.size):
            picture = Scene(photo, pixels=method.pixels).decoded.picture
        return method.describe(picture)

    name = f"{SOURCE_VERSION} {method.name} {method.feature_key} {photo.digest}"
    return feature_cache().get(name, method.features_type, compute)


def signature(method: AnyMethod, photo: Photo) -> Floats:
    """What a photo's prominent object is. It is small, so it outlasts features in the cache."""
    name = f"{SOURCE_VERSION} signature {method.feature_key} {photo.digest}"
    return feature_cache().get(name, np.ndarray, lambda: method.signature(describe(method, photo)))


def fit(
    method: AnyMethod,
    photos: Sequence[Photo],
    parallel: ParallelMap | None = None,
    on_described: Callable[[Photo], object] = id,
) -> Fit:
    """Fit a group's sample: every prompted photo, and the others with the lowest digests.

    Copies count once, and an unreadable photo gives its place to the next.
    """
    parallel = parallel or cast(ParallelMap, map)
    distinct = {key(method, photo): photo for photo in photos}
    prompts = {name: _prompts_for(method, photo) for name, photo in distinct.items()}
    waiting = sorted(distinct, key=lambda name: (not prompts[name], name))
    wanted, sample = sum(map(bool, prompts.values())) + method.sample_size, dict[str, Any]()
    while batch := waiting[: wanted - len(sample)]:
        del waiting[: len(batch)]
        outputs = parallel(partial(Attempt(describe), method), map(distinct.get, batch))
        for name, output in zip(batch, outputs, strict=True):
            on_described(distinct[name])
            if not isinstance(output, Failure):
                sample[name] = output
    if not (names := sorted(sample)):
        return Fit()
    features, given = ([each[name] for name in names] for each in (sample, prompts))
    model, predictions = method.fit(features, given, parallel)
    signatures = tuple(map(method.signature, features)) if method.knows_kinds else ()
    return Fit(model, dict(zip(names, predictions, strict=True)), signatures)


def fit_on(
    workers: Workers,
    method: AnyMethod,
    photos: Sequence[Photo],
    on_described: Callable[[Photo], object],
) -> Fit:
    """`fit` on all local workers, or else as one task, so that features never cross a network."""
    if workers.is_local:
        return fit(method, photos, workers.map, on_described)
    [fitted] = workers.map(fit, [method], [photos])
    return fitted


def segment(
    method: AnyMethod,
    model: Any,
    photo: Photo,
    prediction: Prediction | None = None,
    pixels: int | None = None,
) -> Answer:
    """The whole way from a photo to its mask: describe, predict, refine and encode.

    Parameters
    ----------
    prediction
        The photo's prediction, if `fit` has made it already.
    pixels
        A larger photo gets a mask of about this area, which is quicker.
    """
    scene = Scene(photo, model, pixels if pixels and pixels < math.prod(photo.size) else None)
    if photo.prompts.is_mask:
        return refine(Prediction.of(photo.prompts.mask(), 1), scene, ())
    if prediction is None:
        prediction = method.predict(model, describe(method, photo), _prompts_for(method, photo))
    return refine(prediction, scene, method.stages)


def refine(prediction: Prediction, scene: Scene, stages: tuple[Stage, ...]) -> Answer:
    """Take a prediction through `stages`. A rerun mostly brings the same one, so this is cached."""

    def compute() -> Answer:
        refined = prediction
        with full_size_photos.holding(scene.photo.size):
            for stage in stages:
                refined = stage(refined, scene)
            return _encoded(refined, scene)

    photo = f"{scene.photo.digest} {fingerprint(scene.photo.prompts.items)} {scene.pixels}"
    name = f"{SOURCE_VERSION} {stages} {photo} {content_hash(prediction)}"
    return feature_cache().get(name, Answer, compute)


def _encoded(prediction: Prediction, scene: Scene) -> Answer:
    mask = prediction.mask
    return Answer(
        mask=encode_mask(mask),
        preview=preview(scene.decoded.picture, mask),
        is_empty=not mask.any(),
        confidence=round(prediction.confidence, 4),
        details={name: round(float(value), 4) for name, value in prediction.details.items()},
    )


def _prompts_for(method: AnyMethod, photo: Photo) -> Prompts:
    return photo.prompts if method.takes_prompts else NO_PROMPTS
