"""``coseg demo``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from coseg.cli.run import summarise
from coseg.cli.terminal import progress_bar, say


def demo(
    out: Annotated[
        Path, Option("--out", "-o", metavar="OUT", help="The folder for photos, masks and report.")
    ] = Path("coseg-demo"),
) -> None:
    """Make a small group of photos, segment it, and print the accuracy."""
    from coseg.evaluation.demo import run_demo

    with progress_bar("Segmenting") as progress:
        results, evaluation = run_demo(out, progress)
    summarise(results, out)
    say(f"J = {evaluation.overall.j:.3f} against the true masks.", style="bold")
