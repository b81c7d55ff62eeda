"""``coseg download``"""

from typing import Annotated, cast

from typer import Option

from coseg.cli.run import Repeated
from coseg.cli.terminal import say
from coseg.core.options import Quality


def download(
    quality: Annotated[Quality, Option(help="The quality to fetch weights for.")] = "balanced",
    settings: Annotated[
        Repeated, Option("--set", metavar="NAME=VALUE", help="As in the run: backbone=base.")
    ] = None,
) -> None:
    """Fetch the weights ahead of offline use.

    They go to the Hugging Face cache, or to the folder COSEG_WEIGHTS if that is set.
    """
    from coseg.methods.consensus import Consensus
    from coseg.methods.registry import parse_method, with_options

    method = with_options(parse_method("consensus", settings or ()), quality=quality)
    for checkpoint in cast(Consensus, method).checkpoints:
        say(f"{checkpoint.repository} is ready: {checkpoint.download()}")
