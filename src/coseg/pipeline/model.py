"""What was learned from a group, ready to be applied to one photo after another."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from coseg.core.errors import must_read
from coseg.core.kinds import Recipe, Sorting
from coseg.core.options import Device, Quality
from coseg.core.photo import Photo
from coseg.core.workers import single_threaded
from coseg.methods.base import AnyMethod
from coseg.methods.registry import recorded_method, with_options
from coseg.pipeline import engine
from coseg.pipeline.inputs import UNNAMED_GROUP, PathLike, PhotoLike, as_source, snapshot
from coseg.pipeline.result import Result, status_of
from coseg.store.cache import without_feature_cache
from coseg.store.model_file import Origin, check_destination, load_model, read_origin, save_model


@dataclass(frozen=True, eq=False)
class Model:
    """What `coseg.fit` learned from a group. Any number of threads may share it.

    Attributes
    ----------
    method
        The method, with its parameters.
    states
        What was learned, by the name of the group or of each kind.
    sorting
        The kinds, if there are any.
    notices
        What the user should know about the fit.
    """

    method: AnyMethod
    states: Mapping[str, Any] = field(repr=False)
    sorting: Sorting | None = field(default=None, repr=False)
    notices: Sequence[str] = ()

    @property
    def group(self) -> str:
        """The name of the group, or of its commonest kind."""
        return next(iter(self.states))

    def predict(self, photo: PhotoLike) -> Result:
        """Mask the object in one photo. Nothing is written to disk.

        Parameters
        ----------
        photo
            A path, the bytes of an image file, a binary file, a Pillow image or an RGB array.

        Raises
        ------
        CosegError
            If the photo cannot be read.
        """
        source = as_source(photo)
        subject = f"The photo {source}" if isinstance(source, Path) else "The photo"
        with must_read(subject), single_threaded, without_feature_cache():
            source = snapshot(source)
            named = Photo(source.name if isinstance(source, Path) else "0", self.group, source)
            size, digest = engine.identify(named)
            named = dataclasses.replace(named, size=size, digest=digest)
            group, prediction = self.group, None
            if self.sorting and len(self.states) > 1:
                features = engine.describe(self.method, named)
                group = self.sorting.nearest(self.method.signature(features)).name
                prediction = self.method.predict(self.state_of(group), features)
            answer = engine.segment(self.method, self.state_of(group), named, prediction)
        no_absent = getattr(self.method, "no_absent", False)
        return Result(
            path=named.path,
            group=group,
            status=status_of(named, is_empty=answer.is_empty, no_absent=no_absent),
            confidence=answer.confidence,
            size=size,
            digest=digest,
            details=answer.details,
            recipe=Recipe(self.method.name, dataclasses.asdict(self.method), self.sorting),
            original=source,
            mask_png=answer.mask,
        )

    def state_of(self, group: str) -> Any:
        """What was learned of a kind, or else of the whole group."""
        return self.states.get(group, self.states[self.group])

    def save(self, file: PathLike) -> None:
        """Write a file for `load` or ``coseg run --model``. It replaces only an earlier model."""
        check_destination(Path(file))
        parameters = dataclasses.asdict(self.method)
        parameters.pop("device", None)  # That is for the machine that loads the model to say.
        origin = Origin(
            self.method.name, self.method.model_key, parameters, self.group, self.sorting
        )
        save_model(Path(file), origin, self.states)

    @classmethod
    def load(
        cls,
        file: PathLike,
        *,
        quality: Quality | None = None,
        device: Device | None = None,
        no_absent: bool | None = None,
    ) -> Self:
        """Open a model of any method, and load its networks.

        Parameters
        ----------
        quality, device, no_absent
            As in `coseg.segment`. The quality and `no_absent` are by default those of the fit.
        """
        origin = read_origin(Path(file))
        method = recorded_method(origin.method, origin.parameters)
        method = with_options(method, quality=quality, device=device, no_absent=no_absent)
        model = cls.read(Path(file), method)
        method.prepare()
        return model

    @classmethod
    def read(cls, file: Path, method: AnyMethod) -> Self:
        """Open a model for `method`, which must be able to apply it."""
        origin = read_origin(file)
        sorting, names = origin.sorting, [origin.group or UNNAMED_GROUP]
        names += (
            [kind.name for kind in sorting.kinds] if sorting and not sorting.by_instance else []
        )
        states = {name: load_model(file, method.model_kind, name) for name in dict.fromkeys(names)}
        return cls(method, states, sorting)
