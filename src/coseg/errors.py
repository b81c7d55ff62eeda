"""Errors that a user can mend. Their messages give the cause and the remedy."""


class CosegError(Exception):
    """The call cannot be carried out."""


class UnreadablePhotoError(CosegError):
    """One photo cannot be read. A run marks it as failed and carries on with the others."""
