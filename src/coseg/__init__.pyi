from .core.errors import CosegError as CosegError
from .evaluation.scoring import Evaluation as Evaluation
from .evaluation.scoring import evaluate as evaluate
from .exports import export as export
from .methods.adaptive import Adaptive as Adaptive
from .methods.consensus import Consensus as Consensus
from .methods.shape_transfer import ShapeTransfer as ShapeTransfer
from .pipeline.api import fit as fit
from .pipeline.api import segment as segment
from .pipeline.model import Model as Model
from .pipeline.result import Result as Result
from .pipeline.results import Results as Results

__version__: str
