"""What a run is to do."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from coseg.errors import CosegError
from coseg.methods.base import AnyMethod
from coseg.methods.registry import method_type
from coseg.pipeline.inputs import Inputs, Item
from coseg.pipeline.model_file import check_destination
from coseg.results import Results


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to do: a checked call of `coseg.segment`."""

    inputs: Inputs
    method: AnyMethod
    no_absent: bool = False
    model: Path | None = None
    save_model: Path | None = None

    @classmethod
    def of(cls, results: Results) -> Self:
        """The job that gave `results`, for running it again."""
        items = [
            Item(
                each.path,
                each.group,
                each.source,
                hints=each.hints,
                marks=each.hints,
                digest=each.digest or "",
                size=each.size,
            )
            for each in results
            if each.source
        ]
        if not items:
            raise CosegError("These photos were given in memory, so there are no files to open.")
        parameters = dict(results.parameters)
        kind = method_type(results.method)
        fields = {field.name for field in dataclasses.fields(kind)}
        return cls(
            inputs=Inputs(items, results.location.photos, dict(results.skipped)),
            method=kind(**{name: parameters[name] for name in fields & parameters.keys()}),
            no_absent=parameters["no_absent"],
            model=Path(results.model) if results.model else None,
        )

    def check(self) -> None:
        """Refuse options that cannot be honoured together."""
        is_hinted = any(item.hints for item in self.inputs.items)
        if is_hinted and not self.method.takes_hints:
            raise CosegError(
                f"The {self.method.name} method takes no hints. "
                "Leave them out, or use the consensus method."
            )
        if self.model and (is_hinted or self.save_model):
            raise CosegError(
                "A saved model is applied as it is, so it cannot take hints or be saved again. "
                "Give hints to the run that saves the model."
            )
        if self.save_model:
            groups = {item.group for item in self.inputs.items}
            if len(groups) > 1:
                raise CosegError(
                    f"A model holds one group, and there are {len(groups)}. "
                    "Save each from a run of its own."
                )
            check_destination(self.save_model)
