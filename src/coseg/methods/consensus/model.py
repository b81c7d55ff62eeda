"""What is learned from a group, and saved in a model file."""

from dataclasses import dataclass, field

from coseg.core.arrays import Floats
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
    region_tokens
        The tokens of the masks' regions.
    is_shared
        False if the photos have no object in common.
    """

    coefficients: Floats
    scaling: Scaling
    prototypes: Floats
    typical_agreement: float
    residuals: tuple[Residual, ...] = ()
    region_tokens: RegionTokens = field(default_factory=RegionTokens)
    is_shared: bool = True

    @property
    def score(self) -> Score:
        return Score(self.coefficients, self.residuals)
