"""From photos to masks. Runs, reviews and benchmarks all call this, here or on other machines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar, cast

import numpy as np

from coseg.core.arrays import Floats, Mask, Picture, Size
from coseg.core.errors import UnreadablePhotoError
from coseg.core.grids import resize_mask, thinned
from coseg.core.photo import Photo
from coseg.core.png import decode_mask, encode_mask
from coseg.core.prediction import Prediction
from coseg.core.prompts import Prompt, Prompts, fingerprint, has_role
from coseg.core.version import SOURCE_VERSION
from coseg.core.workers import Workers, full_size_photos
from coseg.io.decode import upright_size
from coseg.io.identity import digest
from coseg.methods.base import AnyMethod, Lesson, ParallelMap
from coseg.pipeline.workbench import Workbench
from coseg.refine.scene import Scene
from coseg.refine.stages import Stage
from coseg.report.preview import preview
from coseg.store.archive import content_hash
from coseg.store.cache import feature_cache
from coseg.vision.scores import jaccard

Output = TypeVar("Output")

LESSON_SIZE = (256, 256)
TOUCH_UP = 0.9
"""A correction teaches its group only if it leaves less than this overlap with the old mask."""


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
    """A group's model (None if no photo could be read), and some predictions by `key`.

    A method that knows kinds also gives the signatures of its sample: of what is `prominent` in
    each photo, and of what the group `found` there.
    """

    model: Any = None
    predictions: dict[str, Prediction] = field(default_factory=dict)
    prominent: tuple[Floats, ...] = ()
    found: tuple[Floats, ...] = ()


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
    return f"{photo.digest} {fingerprint(_teaching(method, photo).items)}"


def describe(method: AnyMethod, photo: Photo, *, mirrored: bool = False) -> Any:
    """A photo's features."""

    def compute() -> Any:
        with full_size_photos.holding(photo.size):
            picture = Scene(photo, pixels=method.pixels).decoded.picture
        return method.describe(picture[:, ::-1].copy() if mirrored else picture)

    name = f"{SOURCE_VERSION} {method.name} {method.feature_key} {photo.digest}"
    name += " mirrored" * mirrored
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
    """Fit the photos with the lowest digests, and then teach the model the large corrections.

    Copies count once, and an unreadable photo gives its place to the next.
    """
    parallel = parallel or cast(ParallelMap, map)
    distinct = {photo.digest: photo for photo in photos}
    waiting, sample = sorted(distinct), dict[str, Any]()
    while batch := waiting[: method.sample_size - len(sample)]:
        del waiting[: len(batch)]
        outputs = parallel(partial(Attempt(describe), method), map(distinct.get, batch))
        for name, output in zip(batch, outputs, strict=True):
            on_described(distinct[name])
            if not isinstance(output, Failure):
                sample[name] = output
    if not sample:
        return Fit()
    model, predictions = method.fit([*sample.values()], parallel)
    known = dict(zip(sample, predictions, strict=True))
    untaught = Fit(model, {key(method, p): known[p.digest] for p in photos if p.digest in known})
    taught = _taught(method, untaught, sample, photos, parallel)
    if not method.knows_kinds:
        return taught
    found = map(method.signature, sample.values(), (each.mask for each in predictions))
    return replace(taught, prominent=(*map(method.signature, sample.values()),), found=(*found,))


def _taught(
    method: AnyMethod,
    untaught: Fit,
    sample: dict[str, Any],
    photos: Sequence[Photo],
    parallel: ParallelMap,
) -> Fit:
    """A photo learns from all lessons but its own, so its prompts edit what the user aimed at."""

    def mask_with(photo: Photo, prompts: tuple[Prompt, ...], known: Prediction | None) -> Mask:
        answer = segment(
            method, untaught.model, replace(photo, given=prompts, correction=()), known
        )
        return resize_mask(thinned(decode_mask(answer.mask), LESSON_SIZE), LESSON_SIZE)

    def lesson_of(name: str) -> Lesson[Any] | None:
        photo, prediction = prompted[name], untaught.predictions.get(name)
        prompts = _teaching(method, photo).items
        start = prompts[:1] if has_role(prompts[0], "start", "approved") else ()
        before, after = mask_with(photo, start, prediction), mask_with(photo, prompts, prediction)
        # With no object left in the photo, nothing would hold the other photos' in place.
        if not after.any() or jaccard(before, after) >= TOUCH_UP:
            return None
        features = sample.get(photo.digest) or describe(method, photo)
        return Lesson(features, describe(method, photo, mirrored=True), before, after)

    def model_without(name: str | None) -> Any:
        others = [each for other, each in lessons.items() if other != name]
        if not others:
            return untaught.model
        return method.teach(untaught.model, [*sample.values()], others, parallel)

    prompted = {key(method, photo): photo for photo in photos if _teaching(method, photo)}
    names = sorted(prompted)
    outputs = zip(names, parallel(Attempt(lesson_of), names), strict=True)
    lessons = {name: each for name, each in outputs if isinstance(each, Lesson)}
    if not lessons:
        return untaught
    unmasked = {key(method, photo) for photo in photos if not photo.prompts.base}
    predictions = {
        name: method.predict(model_without(name), lessons[name].features)
        for name in lessons.keys() & unmasked
    }
    return Fit(model_without(None), predictions)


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
    workbench: Workbench | None = None,
) -> Answer:
    """The whole way from a photo to its mask: describe, predict, refine, and follow its prompts.

    Parameters
    ----------
    prediction
        The photo's prediction, if `fit` has made it already.
    workbench
        One that may have made the photo's earlier prompts already.
    """
    prompts = photo.prompts
    if prompts.base:
        start = Answer(prompts.base.png, b"", is_empty=False, confidence=1.0, details={})
    else:
        prediction = prediction or method.predict(model, describe(method, photo))
        start = refine(prediction, Scene(photo, model), method.stages)
    if not prompts:
        return start

    def compute() -> Answer:
        bench = workbench or Workbench(method.selector)
        with full_size_photos.holding(photo.size), bench.edited(photo, start.mask) as edited:
            return _encoded(*edited, start.confidence, start.details)

    edits = f"{method.selector} {fingerprint(prompts.standing)}"
    name = f"{SOURCE_VERSION} {edits} {photo.digest} {content_hash(start)}"
    return feature_cache().get(name, Answer, compute)


def refine(prediction: Prediction, scene: Scene, stages: tuple[Stage, ...]) -> Answer:
    """Take a prediction through `stages`. A rerun mostly brings the same one, so this is cached."""

    def compute() -> Answer:
        refined = prediction
        with full_size_photos.holding(scene.photo.size):
            for stage in stages:
                refined = stage(refined, scene)
            picture = scene.decoded.picture
            return _encoded(refined.mask, picture, refined.confidence, refined.details)

    name = f"{SOURCE_VERSION} {stages} {scene.photo.digest} {content_hash(prediction)}"
    return feature_cache().get(name, Answer, compute)


def _encoded(mask: Mask, picture: Picture, confidence: float, details: dict[str, float]) -> Answer:
    return Answer(
        mask=encode_mask(mask),
        preview=preview(picture, mask),
        is_empty=not mask.any(),
        confidence=round(confidence, 4),
        details={name: round(float(value), 4) for name, value in details.items()},
    )


def _teaching(method: AnyMethod, photo: Photo) -> Prompts:
    return photo.prompts.teaching if method.takes_prompts else Prompts()
