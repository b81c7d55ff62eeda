"""What a run is to do."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from coseg import __version__
from coseg.core.errors import CosegError
from coseg.core.photo import Photo
from coseg.methods.base import AnyMethod
from coseg.methods.registry import method_type
from coseg.pipeline.inputs import Inputs
from coseg.pipeline.results import Results
from coseg.store.model_file import check_destination
from coseg.store.results_file import INDEX


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to do: a checked call of `coseg.segment`."""

    inputs: Inputs
    method: AnyMethod
    no_absent: bool = False
    only_new: bool = False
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
        parameters = dict(results.parameters)
        kind = method_type(results.method)
        fields = {field.name for field in dataclasses.fields(kind)}
        unknown = parameters.keys() - {*fields, "no_absent"}
        if unknown and results.version == __version__:  # Other releases had others.
            raise CosegError(
                f"{results.location.out / INDEX} gives {results.method} a parameter that it lacks: "
                f"{min(unknown)}. Mend the file, or repeat `coseg run`."
            )
        return cls(
            inputs=Inputs(photos, results.location.photos, dict(results.skipped), results.folders),
            method=kind(**{name: parameters[name] for name in fields & parameters.keys()}),
            no_absent=bool(parameters.get("no_absent")),
            model=Path(results.model) if results.model else None,
        )

    @property
    def teaches(self) -> bool:
        """Whether a prompt in one photo can change the others of its group."""
        return self.method.takes_prompts and not self.model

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
        if self.save_model:
            groups = {photo.group for photo in self.inputs.photos}
            if len(groups) > 1:
                raise CosegError(
                    f"A model holds one group, and there are {len(groups)}. "
                    "Save each from a run of its own."
                )
            check_destination(self.save_model)
