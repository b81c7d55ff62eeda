"""``coseg evaluate``"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coseg.cli.terminal import console, printable, say
from coseg.core.errors import CosegError


def evaluate(
    out: Annotated[Path, Argument(metavar="OUT", help="The folder that `coseg run` wrote.")],
    truth: Annotated[Path, Argument(metavar="TRUTH", help="True masks, laid out like the photos.")],
    instances: Annotated[
        Path | None, Option(metavar="DIR", help="Images that number the true instances.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print every score as JSON, on standard output.")
    ] = False,
) -> None:
    """Score masks against true ones.

    J is intersection over union, P the share of pixels labelled correctly, error is 1 - P, and F
    compares the outlines. Each is averaged over a group's photos, then over the groups. The scores
    also go into the report.
    """
    from rich import box
    from rich.table import Table

    from coseg.evaluation.scoring import add_to_report
    from coseg.evaluation.scoring import evaluate as score
    from coseg.pipeline.results import Results

    results = Results.load(out)
    evaluation = score(results, truth, instances=instances)
    try:
        add_to_report(results, evaluation)
    except CosegError as error:
        say(f"The report does not show these scores. {error}", style="yellow")
    for names, what in (
        (evaluation.missing, "True masks without a result, scored as empty"),
        (evaluation.unscored, "Photos without a true mask, not scored"),
        (
            evaluation.unsaved,
            "Corrections that the masks and scores do not follow until you save in `coseg review`",
        ),
    ):
        if names:
            say(f"{what}: {len(names)}, such as {names[0]}", style="yellow")
    if as_json:
        print(json.dumps(evaluation.to_json(), indent=1))
        return
    table = Table("group", *evaluation.overall.to_json(), box=box.SIMPLE_HEAD, show_edge=False)
    for name, scores in [*evaluation.groups.items(), ("overall", evaluation.overall)]:
        figures = (f"{value:.3f}" for value in scores.to_json().values())
        style = "bold" if scores is evaluation.overall else None
        table.add_row(printable(name), *figures, style=style)
    console().print(table)
    for name, f1 in evaluation.instances.items():
        say(f"Instance F1 of {name}: {f1:.3f}")
