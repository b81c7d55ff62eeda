"""What was learned from a group, ready to be applied to one photo after another."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from coseg.core.errors import must_read
from coseg.core.options import Device, Quality
from coseg.core.photo import Photo
from coseg.core.workers import single_threaded
from coseg.methods.base import AnyMethod
from coseg.methods.registry import method_type, with_options
from coseg.pipeline import engine
from coseg.pipeline.inputs import UNNAMED_GROUP, PathLike, PhotoLike, as_source, snapshot
from coseg.pipeline.result import Result, status_of
from coseg.store.cache import without_feature_cache
from coseg.store.model_file import check_destination, load_model, read_origin, save_model


@dataclass(frozen=True, eq=False)
class Model:
    """The object of one group, as `coseg.fit` learned it. Any number of threads may share it.

    Attributes
    ----------
    method
        The method, with its parameters.
    group
        The name of the group.
    notices
        What the user should know about the fit.
    """

    method: AnyMethod
    state: Any = field(repr=False)
    group: str
    notices: Sequence[str] = ()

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
            answer = engine.segment(self.method, self.state, named)
        no_absent = getattr(self.method, "no_absent", False)
        return Result(
            path=named.path,
            group=self.group,
            status=status_of(named, is_empty=answer.is_empty, no_absent=no_absent),
            confidence=answer.confidence,
            size=size,
            digest=digest,
            details=answer.details,
            original=source,
            mask_png=answer.mask,
        )

    def save(self, file: PathLike) -> None:
        """Write a file for `load` or ``coseg run --model``. It replaces only an earlier model."""
        check_destination(Path(file))
        parameters = dataclasses.asdict(self.method)
        parameters.pop("device", None)  # That is for the machine that loads the model to say.
        save_model(Path(file), self.method.model_kind, self.state, parameters, self.group)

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
        kind = method_type(origin.method)
        known = {each.name for each in dataclasses.fields(kind)} & origin.parameters.keys()
        method = kind(**{name: origin.parameters[name] for name in known})
        method = with_options(method, quality=quality, device=device, no_absent=no_absent)
        state = load_model(Path(file), method.model_kind)
        method.prepare()
        return cls(method, state, origin.group or UNNAMED_GROUP)
