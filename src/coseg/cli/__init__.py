"""The ``coseg`` command. It only parses and reports, and imports what it needs as it goes."""

import atexit
import gc
import os
import sys
import warnings
from typing import Annotated

import typer

from coseg import __version__
from coseg.cli.cache import cache
from coseg.cli.demo import demo
from coseg.cli.download import download
from coseg.cli.evaluate import evaluate
from coseg.cli.export import export
from coseg.cli.review import review
from coseg.cli.run import run
from coseg.cli.terminal import say
from coseg.core.errors import CosegError

UNUSABLE, INTERRUPTED = 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(run)
app.command()(review)
app.command()(export)
app.command()(evaluate)
app.command()(demo)
app.command()(download)
app.command()(cache)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"coseg {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Mask the object that a folder of photos shares, with no prompt and no training.

    Start with: coseg run PHOTOS -o OUT
    """


def main() -> None:
    """Run the command line, with one line and no traceback for a user's mistake."""
    # Pillow warns of damaged metadata in photos that decode well.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Python warns of higra's docstrings where the installer left them uncompiled, as uv does.
    warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*higra")
    atexit.register(gc.freeze)  # Spares Python's last search for cycles among numba's many objects.
    try:
        app(prog_name="coseg")
    except (CosegError, OSError) as error:
        remedy = ". Check the path and its permissions." if isinstance(error, OSError) else ""
        say(f"Error: {error}{remedy}", style="red")
        sys.exit(UNUSABLE)
    except SystemExit as leaving:
        if leaving.code == INTERRUPTED:
            say("Stopped. The same command carries on from here.")
            # A normal exit would wait for the photos under way. Every write is atomic.
            os._exit(INTERRUPTED)
        raise
