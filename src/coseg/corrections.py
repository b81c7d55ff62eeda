"""Corrections made on the review page, kept beside the masks so that later runs obey them."""

from pathlib import Path

from coseg.documents import encode_document, open_document
from coseg.files import write_atomically
from coseg.marks import Marks

FORMAT = 1
CORRECTIONS = "corrections.json"
REMEDY = "Mend the file, or delete it to drop every correction."


def load_corrections(out: Path) -> dict[str, Marks]:
    """The marks of each photo, by the digest of its content: renaming a photo loses nothing."""
    return {digest: marks for digest, (_, marks) in _read(out).items()}


def save_correction(out: Path, digest: str, path: str, marks: Marks) -> None:
    """Replace one photo's marks, and keep all others, also of photos that are no longer there.

    `path` names the photo for people who read the file.
    """
    entries = [
        {"path": name, "sha256": key, **each.to_json()}
        for key, (name, each) in (_read(out) | {digest: (path, marks)}).items()
        if each
    ]
    write_atomically(out / CORRECTIONS, encode_document({"corrections": entries}, FORMAT))


def _read(out: Path) -> dict[str, tuple[str | None, Marks]]:
    if not (out / CORRECTIONS).exists():
        return {}
    with open_document(out / CORRECTIONS, "a coseg corrections file", FORMAT, REMEDY) as fields:
        return {
            entry["sha256"]: (entry.get("path"), Marks.from_json(entry))
            for entry in fields["corrections"]
        }
