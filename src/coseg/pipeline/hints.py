"""Checking the user's hints against the photos, ahead of any slow work."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from coseg.arrays import Size
from coseg.errors import CosegError, UnreadablePhotoError
from coseg.marks import Marks
from coseg.photos.decode import read_mask, upright_size
from coseg.pipeline.inputs import Inputs, Item, PathLike, PhotoLike

PhotoName: TypeAlias = PathLike | int
"""A path that exists, a path relative to the photos, or a position among them."""

Examples: TypeAlias = Mapping[PhotoName, PhotoLike] | Iterable[tuple[PhotoName, PhotoLike]]
Points: TypeAlias = Iterable[tuple[PhotoName, float, float]]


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

    for name, mask in example.items() if isinstance(example, Mapping) else example:
        index = _position(name, inputs)
        add(index, _example(items[index], mask))
    for points, included in ((include, True), (exclude, False)):
        for name, x, y in points:
            index = _position(name, inputs)
            point = (_point(items[index], x, y),)
            add(index, Marks(include=point) if included else Marks(exclude=point))
    return dataclasses.replace(inputs, items=items)


def _position(name: PhotoName, inputs: Inputs) -> int:
    if isinstance(name, int):
        if 0 <= name < len(inputs.items):
            return name
        raise CosegError(f"A hint names photo {name}, but there are {len(inputs.items)}, from 0.")
    if inputs.root is None:
        raise CosegError(f"Name a picture in memory by its position, not as {name!r}.")
    for candidate in filter(Path.exists, (Path(name), inputs.root / name)):
        # The same name comes first, since links can give one file several.
        sources = [Path(str(item.source)) for item in inputs.items]
        if candidate.absolute() in sources:
            return sources.index(candidate.absolute())
        for index, source in enumerate(sources):
            if source.exists() and candidate.samefile(source):
                return index
    raise CosegError(
        f"A hint names {name}, which is not one of the photos. "
        f"Give its path, or its path within {inputs.root}, such as {inputs.items[0].path}."
    )


def _size(item: Item) -> Size:
    try:
        return upright_size(item.source)
    except UnreadablePhotoError as error:
        raise CosegError(f"A hint names {item.path}, which cannot be read: {error}") from error


def _point(item: Item, x: float, y: float) -> tuple[int, int]:
    height, width = _size(item)
    if not (0 <= x < width and 0 <= y < height):
        raise CosegError(
            f"The point {x:g},{y:g} is outside {item.path}, which is {width} wide and {height} "
            "high when upright. Give X,Y in pixels from the top left."
        )
    return int(x), int(y)


def _example(item: Item, given: PhotoLike) -> Marks:
    source = Path(given) if isinstance(given, str | os.PathLike) else given
    name = source if isinstance(source, Path) else "given"
    try:
        mask = read_mask(source)
    except UnreadablePhotoError as error:
        raise CosegError(f"The mask {name} for {item.path} cannot be read: {error}") from error
    height, width = _size(item)
    if mask.shape != (height, width):
        raise CosegError(
            f"The mask {name} is {mask.shape[1]}x{mask.shape[0]}, but {item.path} is "
            f"{width}x{height} when upright. An example must have its photo's size."
        )
    return Marks.of_mask(mask)
