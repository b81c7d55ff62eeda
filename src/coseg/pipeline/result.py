"""The outcome for one photo."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from coseg.core.arrays import Mask, Size
from coseg.core.errors import CosegError, must_read
from coseg.core.kinds import Recipe
from coseg.core.options import CutoutOptions
from coseg.core.photo import Photo, Source
from coseg.core.png import decode_mask
from coseg.core.prompts import MaskPrompt, Prompt
from coseg.core.workers import full_size_photos
from coseg.io.decode import decode
from coseg.io.identity import change_of
from coseg.io.masks import read_mask
from coseg.pipeline.detection import Detection
from coseg.report.preview import PREVIEW_PIXELS, encode_jpeg, overlay
from coseg.store.results_file import Status
from coseg.vision.regions import Region

SHOWN_PIXELS = 400_000
"""The area of a result's picture in a notebook."""
NO_RECIPE = Recipe("")


def status_of(photo: Photo, *, is_empty: bool, no_absent: bool) -> Status:
    """An empty mask means absent, unless the run rules that out and no example says so."""
    return "absent" if is_empty and (photo.prompts.is_mask or not no_absent) else "found"


@dataclass(frozen=True)
class Location:
    """Where the photos are and where the masks are. Either is None if they are in memory."""

    photos: Path | None = None
    folder: Path | None = None

    @property
    def out(self) -> Path:
        if self.folder is None:
            raise CosegError("A prediction is in no folder. Write it with coseg.export.")
        return self.folder


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome for one photo. Its masks and pictures are made anew on each use.

    Attributes
    ----------
    path
        Relative to the folder of photos, with forward slashes. Pictures in memory are numbered.
    group
        The name of the photo's group.
    status
        ``"found"``, ``"absent"`` (the mask is all false) or ``"failed"`` (see `error`).
    confidence
        From 0 to 1. Check the lowest first.
    size
        The upright ``(height, width)``; ``(0, 0)`` if the photo failed.
    digest
        The SHA-256 of the photo's content.
    details
        Figures particular to the method.
    prompts, correction
        The prompts that came with the run, and the fingerprint of any that were added since.
    mask_digest
        The SHA-256 of the mask's file as coseg wrote it.
    edit
        What the user has made of that file, until it is kept among the corrections.
    is_overtaken
        Whether a run that did not finish has replaced that file.
    original, mask_png
        The photo and its mask, where they are not files in `location`.
    """

    path: str
    group: str
    status: Status
    confidence: float = 0.0
    error: str | None = None
    size: Size = (0, 0)
    digest: str | None = field(default=None, repr=False)
    details: Mapping[str, float] = field(default_factory=dict, repr=False)
    prompts: tuple[Prompt, ...] = field(default=(), repr=False)
    correction: str | None = field(default=None, repr=False)
    mask_name: str | None = field(default=None, repr=False)
    mask_digest: str | None = field(default=None, repr=False)
    edit: MaskPrompt | None = field(default=None, repr=False)
    is_overtaken: bool = field(default=False, repr=False)
    preview_name: str | None = field(default=None, repr=False)
    location: Location = field(default=Location(), repr=False, compare=False)
    recipe: Recipe = field(default=NO_RECIPE, repr=False, compare=False)
    original: Source | None = field(default=None, repr=False, compare=False)
    mask_png: bytes | None = field(default=None, repr=False)

    @property
    def mask(self) -> Mask:
        """Boolean ``(height, width)``; of size zero if the photo failed."""
        if self.mask_png:
            return decode_mask(self.mask_png)
        if self.mask_name is None:
            return np.zeros((0, 0), bool)
        with must_read(f"The mask {self.mask_file}"):
            return read_mask(self.mask_file)

    @property
    def alpha(self) -> NDArray[np.float32]:
        """The mask with the soft edge of `cutout`: float32 from 0 to 1."""
        if self.status == "failed":
            return np.zeros((0, 0), np.float32)
        return np.asarray(self.cutout().getchannel("A"), np.float32) / np.float32(255)

    @property
    def box(self) -> tuple[int, int, int, int] | None:
        """The mask's bounds, if any: ``mask[y0:y1, x0:x1]`` for ``(x0, y0, x1, y1)`` holds it."""
        return Region.of(mask).xyxy if (mask := self.mask).any() else None

    @property
    def instances(self) -> list[Detection]:
        """The separate objects, each with its ``mask``, ``box``, ``kind`` and ``confidence``."""
        # The networks and numba are slow to load.
        from coseg.methods.registry import recorded_method
        from coseg.pipeline import dividing

        if not (mask := self.mask).any():
            return []
        method = recorded_method(self.recipe.method, self.recipe.parameters)
        photo = self.as_photo()
        with must_read(f"The photo {self.path}"):
            regions, sorting = dividing.regions_in(method, photo, mask), self.recipe.sorting
            kinds = [self.group] * len(regions)
            if sorting and sorting.by_instance:
                signatures = dividing.signatures_of(method, photo, regions)
                kinds = [sorting.nearest(each).name for each in signatures]
        return [Detection(*each, self.confidence) for each in zip(regions, kinds, strict=True)]

    def as_photo(self) -> Photo:
        """The photo as the engine takes it, if it has not changed."""
        with self._photo() as source:
            return Photo(self.path, self.group, source, digest=str(self.digest), size=self.size)

    def to_arrays(self, kinds: Sequence[str] | None = None) -> dict[str, Any]:
        """The instances as arrays, under the keywords of supervision's ``Detections``.

        Parameters
        ----------
        kinds
            The names that ``class_id`` counts. By default, those in this photo, sorted.
        """
        instances = self.instances
        names = [each.kind for each in instances]
        kinds = sorted(set(names)) if kinds is None else list(kinds)
        if unknown := set(names) - set(kinds):
            raise CosegError(f"{self.path} shows {min(unknown)!r}. Add that to the kinds.")
        masks = np.array([each.mask for each in instances], bool)
        return {
            "xyxy": np.array([each.box for each in instances], np.float32).reshape(-1, 4),
            "mask": masks.reshape(len(instances), *self.size),
            "confidence": np.array([each.confidence for each in instances], np.float32),
            "class_id": np.array([kinds.index(name) for name in names], int),
            "data": {"class_name": np.array(names, str)},
        }

    def cutout(self, **options: Unpack[CutoutOptions]) -> Image.Image:
        """The picture that `coseg.export` would write with these options, as RGBA or RGB."""
        from coseg.refine.cutout import CutoutStyle  # Matting loads numba, which is slow.

        style = CutoutStyle(**options)
        with self._photo() as source:
            return style.render(source, self.mask).image

    def overlay(self) -> Image.Image:
        """The photo with its background dimmed and the object outlined."""
        with self._photo() as source:
            return Image.fromarray(overlay(decode(source).picture, self.mask))

    def preview(self) -> bytes | None:
        """A small JPEG of the overlay: the report's, unless the mask was edited since."""
        with contextlib.suppress(OSError):
            if self.preview_name and not self.edit:
                return (self.location.out / self.preview_name).read_bytes()
        return self._drawn(PREVIEW_PIXELS)

    def _repr_jpeg_(self) -> bytes | None:
        return self._drawn(SHOWN_PIXELS) or self.preview()

    def _drawn(self, pixels: int) -> bytes | None:
        with contextlib.suppress(CosegError), self._photo() as source:
            return encode_jpeg(overlay(decode(source, pixels).picture, self.mask), quality=85)
        return None

    @contextlib.contextmanager
    def _photo(self) -> Iterator[Source]:
        """The photo that the mask was made for, while there is room to decode it."""
        if self.status == "failed":
            raise CosegError(f"The photo {self.path} has no mask, as {self.error}.")
        if change := change_of(source := source_of(self), self.digest):
            raise CosegError(
                f"The photo {self.source or self.path} {change} since it was masked. "
                "Put it back, or mask it again."
            )
        with full_size_photos.holding(self.size), must_read(f"The photo {self.path}"):
            yield source

    @property
    def mask_file(self) -> Path:
        return self.location.out / str(self.mask_name)

    @property
    def has_mask(self) -> bool:
        """Whether the photo got a mask, and that is still there."""
        return bool(self.mask_png or (self.mask_name and self.mask_file.is_file()))

    @property
    def png(self) -> bytes | None:
        """The content of the mask's file."""
        return self.mask_png or (self.mask_file.read_bytes() if self.has_mask else None)

    @property
    def source(self) -> Path | None:
        """The photo's file, unless it was given in memory."""
        if isinstance(self.original, Path):
            return self.original
        return self.location.photos and self.location.photos / self.path


def source_of(result: Result) -> Source:
    """Where the pixels of a result's photo come from."""
    if (source := result.source or result.original) is None:
        raise CosegError(
            "These photos were given in memory, and an output folder does not keep them. "
            "Use the results that coseg.segment returned, or segment the photos as files."
        )
    return source
