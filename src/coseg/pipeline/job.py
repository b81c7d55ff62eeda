"""What a run is to do."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from coseg import __version__
from coseg.core.errors import CosegError
from coseg.core.kinds import Sorting
from coseg.core.photo import Photo
from coseg.methods.base import AnyMethod
from coseg.methods.registry import recorded_method
from coseg.pipeline.inputs import Inputs
from coseg.pipeline.naming import Name
from coseg.pipeline.results import Results
from coseg.store.model_file import check_destination
from coseg.store.results_file import INDEX


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to do: a checked call of `coseg.segment`.

    Attributes
    ----------
    is_grouped, sorting
        Whether the photos' groups are settled, and the kinds that those were once sorted into.
    """

    inputs: Inputs
    method: AnyMethod
    no_absent: bool = False
    only_new: bool = False
    is_grouped: bool = False
    sorting: Sorting | None = None
    kinds: int | Literal["auto"] | None = None
    names: tuple[Name, ...] = ()
    model: Path | None = None
    save_model: Path | None = None

    @classmethod
    def of(cls, results: Results) -> Self:
        """The job that gave `results`, for running it again."""
        photos = [
            Photo(
                each.path, each.group, each.source, each.prompts, (), each.digest or "", each.size
            )
            for each in results
            if each.source
        ]
        if not photos:
            raise CosegError("These photos were given in memory, so there are no files to open.")
        parameters = results.parameters
        method = recorded_method(results.method, parameters)
        unknown = parameters.keys() - {*dataclasses.asdict(method), "no_absent"}
        if unknown and results.version == __version__:  # Other releases had others.
            raise CosegError(
                f"{results.location.out / INDEX} gives {results.method} a parameter that it lacks: "
                f"{min(unknown)}. Mend the file, or repeat `coseg run`."
            )
        return cls(
            inputs=Inputs(photos, results.location.photos, dict(results.skipped), results.folders),
            method=method,
            is_grouped=True,
            sorting=results.sorting,
            no_absent=bool(parameters.get("no_absent")),
            model=Path(results.model) if results.model else None,
        )

    @property
    def teaches(self) -> bool:
        """Whether a prompt in one photo can change the others of its group."""
        return self.method.takes_prompts and not self.model

    @property
    def may_sort(self) -> bool:
        """Whether to look for kinds. Without `kinds`, a prompt says that one object is meant."""
        is_prompted = any(photo.given for photo in self.inputs.photos)
        is_open = self.method.knows_kinds and not (self.is_grouped or self.model)
        return is_open and bool(self.kinds or not is_prompted)

    @property
    def asks_for_several_kinds(self) -> bool:
        return self.kinds not in (None, 1)

    def check(self) -> None:
        """Refuse options that cannot be honoured together."""
        is_prompted = any(photo.given for photo in self.inputs.photos)
        if is_prompted and not self.method.takes_prompts:
            raise CosegError(
                f"The {self.method.name} method takes no prompts. "
                "Leave them out, or use the consensus method."
            )
        if self.model and (is_prompted or self.save_model):
            raise CosegError(
                "A saved model is applied as it is, so it cannot take prompts or be saved again. "
                "Give prompts to the run that saves the model."
            )
        if self.kinds not in (None, "auto") and not (type(self.kinds) is int and self.kinds > 0):
            raise CosegError(f"kinds must be auto or a whole number from 1, not {self.kinds!r}.")
        if (self.kinds or self.names) and not self.may_sort:
            raise CosegError(
                "Kinds are found and named by the consensus method, where no subfolders, saved "
                "model or prompts say what the object is. Leave out --groups and --model, and "
                "give --kinds beside any prompts."
            )
        if self.save_model:
            groups = {photo.group for photo in self.inputs.photos}
            if len(groups) > 1:
                raise CosegError(
                    f"A model holds one group, and there are {len(groups)}. "
                    "Save each from a run of its own."
                )
            check_destination(self.save_model)
