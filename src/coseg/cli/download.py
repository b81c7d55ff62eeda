"""``coseg download``"""

from typing import Annotated

from typer import Option

from coseg.cli.terminal import say
from coseg.options import Quality


def download(
    quality: Annotated[Quality, Option(help="The quality to fetch weights for.")] = "balanced",
) -> None:
    """Fetch the weights ahead of offline use.

    They go to the Hugging Face cache, or to the folder COSEG_WEIGHTS if that is set.
    """
    from coseg.methods.consensus import Consensus

    for checkpoint in Consensus(quality=quality).checkpoints:
        say(f"{checkpoint.repository} is ready: {checkpoint.download()}")
