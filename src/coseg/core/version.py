"""Which code this is. Two commits can share a version number and give different masks."""

import hashlib
from pathlib import Path

from coseg import __version__


def fingerprint(package: Path) -> str:
    """A short name for the source in a folder, whatever its place and line endings."""
    files = {file.relative_to(package).as_posix(): file for file in package.rglob("[!.]*.py")}
    content = hashlib.sha256()
    for name, file in sorted(files.items()):
        content.update(name.encode() + file.read_bytes().replace(b"\r\n", b"\n"))
    return content.hexdigest()[:12]


SOURCE_VERSION = f"{__version__}+{fingerprint(Path(__file__).parents[1])}"
