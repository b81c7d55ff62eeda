"""What each of the user's actions makes of a photo's correction.

The first action keeps the mask that was on show, so that nothing done to another photo can change
this one afterwards.
"""

from collections.abc import Callable
from typing import TypeAlias

from coseg.core.photo import Photo
from coseg.core.prompts import MaskPrompt, Prompt, Selection, Step, Withdrawal, has_role

Correction: TypeAlias = tuple[Prompt, ...]


def with_step(photo: Photo, step: Step, shown: Callable[[], bytes]) -> Correction:
    start = () if photo.prompts.base else (MaskPrompt(shown(), role="start"),)
    return *photo.correction, *start, step


def with_verdict(photo: Photo, png: bytes) -> Correction:
    """Call the mask `png` correct. Earlier prompts stay under it, and still teach the group."""
    return *without_verdict(photo), MaskPrompt(png, role="approved")


def without_verdict(photo: Photo) -> Correction:
    return photo.correction[:-1] if has_verdict(photo) else photo.correction


def has_verdict(photo: Photo) -> bool:
    return any(isinstance(p, MaskPrompt) and not p.is_edit for p in photo.correction[-1:])


def without(photo: Photo, prompt: Selection) -> Correction:
    """Take back a point or a box, with the later masks that hold its effect."""
    correction = photo.correction
    is_given = prompt not in correction
    place = 0 if is_given else correction.index(prompt)
    later = (p for p in correction[place:] if p != prompt and not has_role(p, "start", "approved"))
    rest = (*correction[:place], *([Withdrawal(prompt)] if is_given else []), *later)
    return rest[:-1] if rest and has_role(rest[-1], "start") else rest
