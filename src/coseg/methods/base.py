"""What a method is: describe each photo, fit the group, apply the fit to any other photo."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar

from coseg.arrays import Mask, Picture
from coseg.errors import CosegError
from coseg.methods.parameters import Parameter

Features = TypeVar("Features")
Model = TypeVar("Model")
Output = TypeVar("Output")


class ParallelMap(Protocol):
    """Like the built-in `map`, on all cores. The function must not call the map again."""

    def __call__(
        self, function: Callable[..., Output], /, *arguments: Iterable[Any]
    ) -> Iterable[Output]: ...


@dataclass(frozen=True)
class Hint:
    """What the user says of one photo. Points are ``(x, y)``, as shares of the width and height.

    An all-false `mask` says that the photo lacks the object.
    """

    mask: Mask | None = None
    include: tuple[tuple[float, float], ...] = ()
    exclude: tuple[tuple[float, float], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.mask is not None or self.include or self.exclude)


class Redrawing(Protocol):
    """Draws a mask in more detail, from its whole photo at about `pixels`. It can be pickled."""

    @property
    def pixels(self) -> int: ...

    def __call__(self, picture: Picture, /) -> Mask: ...


@dataclass(frozen=True)
class Segment:
    """A method's answer for one photo.

    Attributes
    ----------
    mask
        Covers the whole picture, at the method's own resolution. All false if the object is absent.
    confidence
        From 0 to 1.
    details
        Figures particular to the method, for ``results.json`` and the report.
    redrawing
        A last step that needs the photo again, if the mask would gain from one.
    """

    mask: Mask
    confidence: float
    details: Mapping[str, float] = field(default_factory=dict)
    redrawing: Redrawing | None = None


@dataclass(frozen=True, kw_only=True)
class Method(ABC, Generic[Features, Model]):
    """A way to find the shared object. The fields of a subclass are its parameters.

    Each is checked against its annotation (see `coseg.methods.parameters`). A subclass adds any
    other rule in `__post_init__`, with `_require`.

    Features and models are frozen dataclasses whose fields are arrays, JSON values, or tuples of
    such dataclasses, so that they can be cached and saved without a pickle. Every step is
    deterministic and may run in several threads at once.
    """

    name: ClassVar[str]
    features_type: ClassVar[type]
    model_type: ClassVar[type]
    takes_hints: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for each in fields(self):
            parameter, value = Parameter.of(type(self), each.name), getattr(self, each.name)
            if expected := parameter.unmet(value):
                self._require(each.name, False, expected)
            object.__setattr__(self, each.name, parameter.plain(value))

    @property
    @abstractmethod
    def pixels(self) -> int:
        """The area that `describe` needs. Larger photos are reduced to it; smaller ones are not."""

    @property
    def sample_size(self) -> int:
        """The most photos without a hint that `fit` is given."""
        return 50

    @property
    @abstractmethod
    def feature_key(self) -> str:
        """Names all that `describe` depends on besides the picture. Change it when they change."""

    @property
    def model_key(self) -> str:
        """Names the features that a saved model can be applied to."""
        return self.feature_key

    def prepare(self) -> str:
        """Fetch or check what `describe` needs, ahead of any work, and say where it will run."""
        return "cpu"

    @abstractmethod
    def describe(self, picture: Picture) -> Features:
        """Reduce one picture, of any size from 1 by 1, to what the other steps need."""

    @abstractmethod
    def fit(
        self, sample: Sequence[Features], hints: Sequence[Hint | None], parallel: ParallelMap
    ) -> tuple[Model, list[Segment]]:
        """Learn the object from one or more photos, given in order of content, and segment them."""

    @abstractmethod
    def apply(self, model: Model, features: Features, hint: Hint | None = None) -> Segment:
        """Segment one photo with what `fit` learned."""

    def learned(self, model: Model) -> dict[str, dict[str, float]]:
        """Titled sets of named shares, from 0 to 1, that the report draws as bars."""
        return {}

    def _require(self, parameter: str, holds: bool, expected: str) -> None:
        if not holds:
            value = getattr(self, parameter)
            raise CosegError(f"{parameter} of {self.name} must be {expected}, not {value!r}.")


AnyMethod: TypeAlias = Method[Any, Any]
