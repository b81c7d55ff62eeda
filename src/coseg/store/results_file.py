"""``results.json``, the index of an output folder."""

from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from coseg.core.errors import CosegError
from coseg.core.kinds import Sorting
from coseg.core.prompts import BoxPrompt, MaskPrompt, Point, Prompt
from coseg.store.documents import Record, decode_document, format_of, reading

FORMAT = 1
INDEX, REPORT = "results.json", "report.html"

Status = Literal["found", "absent", "failed"]


class PromptsByOption(Record):
    """Prompts under the names of the options that give them."""

    include: tuple[tuple[int, int], ...] = ()
    exclude: tuple[tuple[int, int], ...] = ()
    example: bytes | None = None
    box: tuple[tuple[int, int, int, int], ...] = ()

    @classmethod
    def of(cls, prompts: tuple[Prompt, ...]) -> Self:
        points = [each for each in prompts if isinstance(each, Point)]
        return cls(
            tuple((each.x, each.y) for each in points if each.is_object),
            tuple((each.x, each.y) for each in points if not each.is_object),
            next((each.png for each in prompts if isinstance(each, MaskPrompt)), None),
            tuple((p.x0, p.y0, p.x1, p.y1) for p in prompts if isinstance(p, BoxPrompt)),
        )

    def in_order(self) -> tuple[Prompt, ...]:
        return (
            *(BoxPrompt(*each) for each in self.box),
            *(Point(*each, True) for each in self.include),
            *(Point(*each, False) for each in self.exclude),
            *([MaskPrompt(self.example)] if self.example else []),
        )


class Entry(Record):
    """One photo. The reference describes each field."""

    path: str
    mask: str | None
    status: Status
    confidence: float
    group: str
    height: int
    width: int
    error: str | None = None
    preview: str | None = None
    sha256: str | None = None
    details: dict[str, float] = msgspec.field(default_factory=dict)
    hints: PromptsByOption | None = None
    correction: str | None = None
    mask_sha256: str | None = None

    def __post_init__(self) -> None:
        self.sha256 = self.sha256 and self.sha256.lower()
        self.mask_sha256 = self.mask_sha256 and self.mask_sha256.lower()


class ResultsFile(Record):
    format: int
    version: str
    photos: list[str]
    method: str
    parameters: dict[str, Any]
    model: str | None
    device: str
    seconds: float
    notices: list[str]
    skipped: dict[str, str]
    learned: dict[str, dict[str, dict[str, float]]]
    images: list[Entry]
    folders: list[str] | None = None
    sorting: Sorting | None = None


def read_results(out: Path) -> ResultsFile:
    if not (out / INDEX).is_file():
        raise CosegError(f"{out} has no {INDEX}. Give the folder that `coseg run -o` wrote.")
    with reading(
        out / INDEX, "a coseg results file", "Mend it, or delete it and repeat `coseg run`."
    ):
        fields = decode_document(out / INDEX)
        format_of(fields, FORMAT, out / INDEX)
        index = msgspec.convert(fields, ResultsFile)
        for each in index.images:
            if (each.mask is None) != (each.status == "failed"):
                raise ValueError(f"{each.path} must have either a mask or the status `failed`")
        return index
