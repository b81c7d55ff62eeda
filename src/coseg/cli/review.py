"""``coseg review``"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, launch

from coseg.cli.terminal import console, say


def review(
    out: Annotated[Path, Argument(metavar="OUT", help="The folder that `coseg run` wrote.")],
    port: Annotated[
        int, Option(min=0, max=65535, show_default=False, help="By default, any free port.")
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Check and correct masks on a local page.

    A click on one photo teaches its whole group.
    """
    from coseg.review.redirect import private_redirect
    from coseg.review.server import serve

    with (
        serve(out, port) as (address, session),
        private_redirect(address) as redirect,
        suppress(KeyboardInterrupt),
    ):
        say(f"Review at {address}", style="bold")
        say("Press Ctrl-C to stop.")
        if console().is_terminal and not no_browser:
            launch(redirect)
        while True:
            time.sleep(60)
    if any(session.board.unsaved.values()):
        say(
            "The corrections are kept, but the masks do not follow them yet. "
            "Save on the review page, or repeat `coseg run`.",
            style="yellow",
        )
