"""Errors that a user can mend. Their messages give the cause and the remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MOST_NAMED = 20


class CosegError(Exception):
    """The call cannot be carried out."""


class UnreadablePhotoError(CosegError):
    """One photo cannot be read. A run marks it as failed and carries on with the others."""


@contextmanager
def must_read(subject: str) -> Iterator[None]:
    """For an image that the call cannot do without: being unreadable ends it, naming `subject`."""
    try:
        yield
    except UnreadablePhotoError as error:
        raise CosegError(f"{subject} cannot be read: {error}.") from error


def listed(names: Iterable[str]) -> str:
    """Names for a message, which stays readable if there are thousands."""
    names = list(names)
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
