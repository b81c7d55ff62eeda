"""What is learned from a group, and saved in a model file."""

from dataclasses import dataclass, field

from coseg.arrays import Floats
from coseg.methods.consensus.correction import Correction, Score
from coseg.methods.consensus.look_alikes import Livery
from coseg.methods.consensus.strays import Things


@dataclass(frozen=True)
class Model:
    """What a group teaches.

    Attributes
    ----------
    coefficients
        Of the linear score.
    prototypes, typical_agreement
        The mean token of each photo's object, and how well a photo usually agrees with those.
    corrections
        Of the score, from hints.
    livery, things
        The colours and the tokens of the masks' regions.
    """

    coefficients: Floats
    prototypes: Floats
    typical_agreement: float
    corrections: tuple[Correction, ...] = ()
    livery: Livery = field(default_factory=Livery)
    things: Things = field(default_factory=Things)

    @property
    def score(self) -> Score:
        return Score(self.coefficients, self.corrections)
