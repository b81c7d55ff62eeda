"""Checking the user's hints against the photos, ahead of any slow work."""

import contextlib
import dataclasses
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from coseg.arrays import Size
from coseg.errors import CosegError, must_read
from coseg.files import file_identity
from coseg.marks import Marks
from coseg.photos.decode import read_mask, upright_size
from coseg.pipeline.inputs import Inputs, Item, PathLike, PhotoLike

PhotoName: TypeAlias = PathLike | int
"""A path that exists, a path relative to the photos, or a position among them."""

Examples: TypeAlias = Mapping[PhotoName, PhotoLike] | Iterable[tuple[PhotoName, PhotoLike]]
Points: TypeAlias = Iterable[tuple[PhotoName, float, float]]

_NAME = (str, os.PathLike, Integral)
_EXAMPLE = (_NAME, (str, os.PathLike, Image.Image, np.ndarray))
_POINT = (_NAME, Real, Real)


def attach_hints(inputs: Inputs, example: Examples, include: Points, exclude: Points) -> Inputs:
    """`inputs` with each hint on its photo."""
    items = list(inputs.items)

    def add(index: int, marks: Marks) -> None:
        item, earlier = items[index], items[index].hints
        if earlier and (earlier.example or marks.example):
            raise CosegError(f"{item.path} has an example, which leaves no room for another hint.")
        if set(earlier.include) & set(marks.exclude):
            raise CosegError(f"One point of {item.path} is both included and excluded.")
        items[index] = dataclasses.replace(item, hints=earlier.then(marks))

    pairs = example.items() if isinstance(example, Mapping) else example
    for name, mask in _rows(pairs, _EXAMPLE, 'example={"a.jpg": "a-mask.png"}'):
        index = _position(name, inputs)
        add(index, _example(items[index], mask))
    for option, points in (("include", include), ("exclude", exclude)):
        for name, x, y in _rows(points, _POINT, f'{option}=[("a.jpg", 120, 80)]'):
            index = _position(name, inputs)
            point = (_point(items[index], x, y),)
            add(index, Marks(include=point) if option == "include" else Marks(exclude=point))
    return dataclasses.replace(inputs, items=items)


def _rows(given: Iterable[Any], kinds: tuple[Any, ...], form: str) -> list[tuple[Any, ...]]:
    """The rows of a hint from Python, if each has a value of each of `kinds`."""
    with contextlib.suppress(TypeError):
        rows = [tuple(row) for row in given]
        if all(len(row) == len(kinds) and all(map(isinstance, row, kinds)) for row in rows):
            return rows
    raise CosegError(f"A hint has the wrong form. Write it like {form}.")


def _position(name: PhotoName, inputs: Inputs) -> int:
    if not isinstance(name, str | os.PathLike):
        if 0 <= name < len(inputs.items):
            return int(name)
        raise CosegError(f"A hint names photo {name}, but there are {len(inputs.items)}, from 0.")
    if inputs.root is None:
        raise CosegError(f"Name a picture in memory by its position, not as {name!r}.")
    sources = [Path(str(item.source)) for item in inputs.items]
    for candidate in (Path(name).absolute(), inputs.root / name):
        # The same name comes first, since links can give one file several.
        if candidate in sources:
            return sources.index(candidate)
        if wanted := file_identity(candidate):
            for index, source in enumerate(sources):
                if file_identity(source) == wanted:
                    return index
    raise CosegError(
        f"A hint names {name}, which is not one of the photos. "
        f"Give its path, or its path within {inputs.root}, such as {inputs.items[0].path}."
    )


def _size(item: Item) -> Size:
    with must_read(f"A hint names {item.path}, which"):
        return upright_size(item.source)


def _point(item: Item, x: float, y: float) -> tuple[int, int]:
    height, width = _size(item)
    if not (0 <= x < width and 0 <= y < height):
        raise CosegError(
            f"The point {x:g},{y:g} is outside {item.path}, which is {width} wide and {height} "
            "high when upright. Give X,Y in pixels from the top left."
        )
    if 0 < x < 1 and 0 < y < 1:
        raise CosegError(
            f"The point {x:g},{y:g} looks like shares of the width and height of {item.path}. "
            f"Give whole pixels: {int(x * width)},{int(y * height)}."
        )
    return int(x), int(y)


def _example(item: Item, given: PhotoLike) -> Marks:
    source = Path(given) if isinstance(given, str | os.PathLike) else given
    name = source if isinstance(source, Path) else "given"
    with must_read(f"The mask {name} for {item.path}"):
        mask = read_mask(source)
    height, width = _size(item)
    if mask.shape != (height, width):
        raise CosegError(
            f"The mask {name} is {mask.shape[1]}x{mask.shape[0]}, but {item.path} is "
            f"{width}x{height} when upright. An example must have its photo's size."
        )
    return Marks.of_mask(mask)
