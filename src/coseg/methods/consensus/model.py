"""What is learned from a group, and saved in a model file."""

from dataclasses import dataclass, field

from coseg.core.arrays import Floats
from coseg.methods.consensus.look_alikes import RegionColours
from coseg.methods.consensus.score import Residual, Score
from coseg.methods.consensus.strays import RegionTokens
from coseg.methods.consensus.view import Scaling


@dataclass(frozen=True)
class ConsensusModel:
    """What a group teaches.

    Attributes
    ----------
    coefficients, scaling
        Of the linear score, and of its inputs.
    prototypes, typical_agreement
        The mean token of each photo's object, and how well a photo usually agrees with those.
    residuals
        What prompts add to the score.
    region_colours, region_tokens
        The colours and the tokens of the masks' regions.
    """

    coefficients: Floats
    scaling: Scaling
    prototypes: Floats
    typical_agreement: float
    residuals: tuple[Residual, ...] = ()
    region_colours: RegionColours = field(default_factory=RegionColours)
    region_tokens: RegionTokens = field(default_factory=RegionTokens)

    @property
    def score(self) -> Score:
        return Score(self.coefficients, self.residuals)
