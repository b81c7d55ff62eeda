"""Turning a run's options into prompts, and checking them against the photos."""

import contextlib
import dataclasses
import math
import os
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from coseg.core.arrays import Size
from coseg.core.errors import CosegError, must_read
from coseg.core.photo import Photo
from coseg.core.prompts import BoxPrompt, MaskPrompt, Point, Prompt
from coseg.io.decode import upright_size
from coseg.io.files import file_identity
from coseg.io.masks import INVERTED, may_be_inverted, read_mask
from coseg.pipeline.inputs import ImageLike, Inputs, PathLike
from coseg.pipeline.naming import Name

PhotoName: TypeAlias = PathLike | int
"""A path that exists, a path relative to the photos, or a position among them."""

Examples: TypeAlias = Mapping[PhotoName, ImageLike] | Iterable[tuple[PhotoName, ImageLike]]
_Named: TypeAlias = PhotoName | tuple[PhotoName, float, float]
Names: TypeAlias = Mapping[_Named, str] | Iterable[tuple[_Named, str]]
Points: TypeAlias = Iterable[tuple[PhotoName, float, float]]
Boxes: TypeAlias = Iterable[tuple[PhotoName, float, float, float, float]]

EXAMPLE = "an example mask"
"""The reason to skip one that lies among the photos."""

_NAME = (str, os.PathLike, Integral)
_EXAMPLE = (_NAME, (str, os.PathLike, Image.Image, np.ndarray))
_POINT = (_NAME, Real, Real)
_BOX = (*_POINT, Real, Real)


def attach_prompts(
    inputs: Inputs, example: Examples, include: Points, exclude: Points, box: Boxes = ()
) -> Inputs:
    """`inputs` with each prompt on its photo. Boxes come first, so that points can mend them."""
    pairs = example.items() if isinstance(example, Mapping) else example
    examples = _rows(pairs, _EXAMPLE, 'example={"a.jpg": "a-mask.png"}')
    inputs = _without_masks(inputs, examples)
    photos = list(inputs.photos)

    def add(index: int, prompt: Prompt) -> None:
        photo, given = photos[index], (*photos[index].given, prompt)
        if photo.given and any(isinstance(each, MaskPrompt) for each in given):
            raise CosegError(f"{photo.path} has an example, which leaves no room for more prompts.")
        if isinstance(prompt, Point) and Point(prompt.x, prompt.y, not prompt.is_object) in given:
            raise CosegError(f"One point of {photo.path} is both included and excluded.")
        photos[index] = dataclasses.replace(photo, given=given)

    for name, mask in examples:
        index = _position(name, inputs)
        add(index, _example(photos[index], mask))
    for name, *corners in _rows(box, _BOX, 'box=[("a.jpg", 40, 30, 200, 160)]'):
        index = _position(name, inputs)
        add(index, _box(photos[index], *corners))
    for option, points in (("include", include), ("exclude", exclude)):
        for name, x, y in _rows(points, _POINT, f'{option}=[("a.jpg", 120, 80)]'):
            index = _position(name, inputs)
            add(index, Point(*_point(photos[index], x, y), is_object=option == "include"))
    return dataclasses.replace(inputs, photos=photos)


def checked_names(inputs: Inputs, names: Names) -> tuple[Name, ...]:
    """The names of kinds, each with its photo's path among the inputs."""
    checked = []
    pairs = names.items() if isinstance(names, Mapping) else names
    for where, name in _rows(pairs, ((*_NAME, tuple), str), 'names={"a.jpg": "mug"}'):
        given, *point = where if isinstance(where, tuple) else [where]
        if point:
            _rows([where], _POINT, 'names={("a.jpg", 120, 80): "mug"}')
        if not name.strip():
            raise CosegError(f"The name for {given} is empty.")
        photo = inputs.photos[_position(given, inputs)]
        checked.append(Name(photo.path, name.strip(), _point(photo, *point) if point else None))
    return tuple(checked)


def _without_masks(inputs: Inputs, examples: list[tuple[Any, ...]]) -> Inputs:
    """Skip the example masks that lie among the photos. A cut-out may be its own example."""

    def identity(source: object) -> Hashable:
        return file_identity(Path(source)) if isinstance(source, str | os.PathLike) else None

    named = (inputs.photos[_position(name, inputs)].source for name, _ in examples)
    masks = {identity(mask) for _, mask in examples} - {None, *map(identity, named)}
    if not masks:
        return inputs
    skipped = {each.path: EXAMPLE for each in inputs.photos if identity(each.source) in masks}
    photos = [photo for photo in inputs.photos if photo.path not in skipped]
    return dataclasses.replace(inputs, photos=photos, skipped=inputs.skipped | skipped)


def _rows(given: Iterable[Any], kinds: tuple[Any, ...], form: str) -> list[tuple[Any, ...]]:
    """The rows of a prompt from Python, if each has a value of each of `kinds`."""
    with contextlib.suppress(TypeError):
        rows = [tuple(row) for row in given]
        if all(len(row) == len(kinds) and all(map(isinstance, row, kinds)) for row in rows):
            return rows
    raise CosegError(f"A prompt has the wrong form. Write it like {form}.")


def _position(name: PhotoName, inputs: Inputs) -> int:
    if not isinstance(name, str | os.PathLike):
        if 0 <= name < len(inputs.photos):
            return int(name)
        raise CosegError(
            f"A prompt names photo {name}, but there are {len(inputs.photos)}, from 0."
        )
    if inputs.root is None:
        raise CosegError(f"Name a picture in memory by its position, not as {name!r}.")
    sources = [Path(str(photo.source)) for photo in inputs.photos]
    for candidate in (Path(name).absolute(), inputs.root / name):
        # The same name comes first, since links can give one file several.
        if candidate in sources:
            return sources.index(candidate)
        if wanted := file_identity(candidate):
            for index, source in enumerate(sources):
                if file_identity(source) == wanted:
                    return index
    raise CosegError(
        f"A prompt names {name}, which is not one of the photos. "
        f"Give its path, or its path within {inputs.root}, such as {inputs.photos[0].path}."
    )


def _size(photo: Photo) -> Size:
    with must_read(f"A prompt names {photo.path}, which"):
        return upright_size(photo.source)


def _point(photo: Photo, x: float, y: float) -> tuple[int, int]:
    height, width = _size(photo)
    if not (0 <= x < width and 0 <= y < height):
        raise CosegError(
            f"The point {x:g},{y:g} is outside {photo.path}, which is {width} wide and {height} "
            "high when upright. Give X,Y in pixels from the top left."
        )
    if 0 < x < 1 and 0 < y < 1:
        raise CosegError(
            f"The point {x:g},{y:g} looks like shares of the width and height of {photo.path}. "
            f"Give whole pixels: {int(x * width)},{int(y * height)}."
        )
    return int(x), int(y)


def _box(photo: Photo, x0: float, y0: float, x1: float, y1: float) -> BoxPrompt:
    (height, width), box = _size(photo), f"The box {x0:g},{y0:g},{x1:g},{y1:g}"
    if not (0 <= x0 < x1 <= width and 0 <= y0 < y1 <= height):
        raise CosegError(
            f"{box} is empty or leaves {photo.path}, which is {width} wide and {height} high when "
            "upright. Give its top left and bottom right corners in pixels, as X0,Y0,X1,Y1."
        )
    if max(x1, y1) <= 1 < min(height, width):
        raise CosegError(
            f"{box} looks like shares of the width and height of {photo.path}. Give whole pixels: "
            f"{int(x0 * width)},{int(y0 * height)},{int(x1 * width)},{int(y1 * height)}."
        )
    return BoxPrompt(int(x0), int(y0), math.ceil(x1), math.ceil(y1))


def _example(photo: Photo, given: ImageLike) -> MaskPrompt:
    source = Path(given) if isinstance(given, str | os.PathLike) else given
    name = source if isinstance(source, Path) else "given"
    with must_read(f"The mask {name} for {photo.path}"):
        mask = read_mask(source)
    height, width = _size(photo)
    if mask.shape != (height, width):
        raise CosegError(
            f"The mask {name} is {mask.shape[1]}x{mask.shape[0]}, but {photo.path} is "
            f"{width}x{height} when upright. An example must have its photo's size."
        )
    if may_be_inverted(source, mask):
        raise CosegError(f"The mask {name} for {photo.path} {INVERTED}")
    return MaskPrompt.of(mask)
