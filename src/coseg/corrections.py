"""Corrections made on the review page, kept beside the masks so that later runs obey them."""

from collections.abc import Mapping
from pathlib import Path

from coseg.documents import encode_document, open_document
from coseg.folder import write_atomically
from coseg.marks import Marks

FORMAT = 1
CORRECTIONS = "corrections.json"


def load_corrections(out: Path) -> dict[str, Marks]:
    """The marks of each photo, by the digest of its content: renaming a photo loses nothing."""
    if not (out / CORRECTIONS).exists():
        return {}
    with open_document(out / CORRECTIONS, "a coseg corrections file", FORMAT) as fields:
        return {entry["sha256"]: Marks.from_json(entry) for entry in fields["corrections"]}


def save_corrections(out: Path, corrections: Mapping[str, Marks], paths: Mapping[str, str]) -> None:
    """Write the marks of each digest. `paths` names the digests, for people who read the file."""
    entries = [
        {"path": paths.get(digest), "sha256": digest, **marks.to_json()}
        for digest, marks in corrections.items()
        if marks
    ]
    write_atomically(out / CORRECTIONS, encode_document({"corrections": entries}, FORMAT))
