"""What a method is: describe each photo, fit the group, predict in any other photo."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar

from coseg.core.arrays import Floats, Mask, Picture
from coseg.core.errors import CosegError
from coseg.core.prediction import Prediction
from coseg.methods.parameters import checked
from coseg.refine.editor import Selector
from coseg.refine.instances import Divider
from coseg.refine.stages import TO_FULL_SIZE, Stage
from coseg.store.model_file import ModelKind

Features = TypeVar("Features")
Model = TypeVar("Model")
Output = TypeVar("Output")


class ParallelMap(Protocol):
    """Like the built-in `map`, on all cores. The function must not call the map again."""

    def __call__(
        self, function: Callable[..., Output], /, *arguments: Iterable[Any]
    ) -> Iterable[Output]: ...


@dataclass(frozen=True)
class Lesson(Generic[Features]):
    """A photo's mask `before` and `after` the user made a large correction, at a small size.

    Features also tell where in its photo a thing is. Those of the `mirrored` photo keep a method
    from learning that.
    """

    features: Features
    mirrored: Features
    before: Mask
    after: Mask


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
    takes_prompts: ClassVar[bool] = False
    """Whether it has a `selector` and can `teach`."""
    knows_kinds: ClassVar[bool] = False
    """Whether it has `tokens` and a `signature`."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value, unmet = checked(type(self), each.name, getattr(self, each.name))
            self._require(each.name, not unmet, unmet)
            object.__setattr__(self, each.name, value)

    @property
    @abstractmethod
    def pixels(self) -> int:
        """The area that `describe` needs. Larger photos are reduced to it; smaller ones are not."""

    @property
    def sample_size(self) -> int:
        """The most photos that `fit` is given."""
        return 50

    @property
    @abstractmethod
    def feature_key(self) -> str:
        """Names all that `describe` depends on besides the picture. Change it when they change."""

    @property
    def model_key(self) -> str:
        """Names the features that a saved model can be applied to."""
        return self.feature_key

    @property
    def model_kind(self) -> ModelKind:
        return ModelKind(self.name, self.model_key, self.model_type)

    @property
    def stages(self) -> tuple[Stage, ...]:
        """What a prediction goes through, in order, to become the mask."""
        return TO_FULL_SIZE

    @property
    def divider(self) -> Divider | None:
        """What divides its masks into instances. Without one, each connected region is one."""
        return None

    @property
    def selector(self) -> Selector | None:
        """What finds the thing under a point or in a box."""
        return None

    def prepare(self) -> str:
        """Fetch or check what `describe` needs, ahead of any work, and say where it will run."""
        return "cpu"

    @abstractmethod
    def describe(self, picture: Picture) -> Features:
        """Reduce one picture, of any size from 1 by 1, to what the other steps need."""

    @abstractmethod
    def fit(
        self, sample: Sequence[Features], parallel: ParallelMap
    ) -> tuple[Model, list[Prediction]]:
        """Learn the object from one or more photos, given in order of content, and segment them."""

    @abstractmethod
    def predict(self, model: Model, features: Features) -> Prediction:
        """Segment one photo with what `fit` learned."""

    def teach(
        self,
        model: Model,
        sample: Sequence[Features],
        lessons: Sequence[Lesson[Features]],
        parallel: ParallelMap,
    ) -> Model:
        """What `fit` learned from `sample`, once the user's corrections are taken to heart."""
        return model

    def tokens(self, features: Features) -> Floats:
        """A ``(rows, columns, width)`` grid of unit vectors that say what each patch is part of."""
        raise NotImplementedError

    def signature(self, features: Features, mask: Mask | None = None) -> Floats:
        """A unit vector that says what `mask` holds, or if nothing, what is prominent."""
        raise NotImplementedError

    def learned(self, model: Model) -> dict[str, dict[str, float]]:
        """Titled sets of named shares, from 0 to 1, that the report draws as bars."""
        return {}

    def notice(self, model: Model) -> str | None:
        """What the user should know of a group with this model, as words that follow its name."""
        return None

    def _require(self, parameter: str, holds: bool, expected: str) -> None:
        if not holds:
            value = getattr(self, parameter)
            raise CosegError(f"{parameter} of {self.name} must be {expected}, not {value!r}.")


AnyMethod: TypeAlias = Method[Any, Any]
