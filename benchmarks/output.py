"""Tables and plots for the docs, and the command line that the experiments share."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


def print_row(*row: object) -> None:
    cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*header: object) -> None:
    print_row(*header)
    print_row(*["---"] * len(header))


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print_head(*header)
    for row in rows:
        print_row(*row)
    print()


def plot(
    path: Path,
    x_label: str,
    ticks: Sequence[float],
    y_label: str,
    lines: dict[str, list[float]],
    y_scale: str = "linear",
) -> None:
    from matplotlib.figure import Figure  # Only in the [dev] extra, and tests import experiments.

    figure = Figure(figsize=(4.4, 3), layout="constrained")
    axes = figure.subplots()
    for name, values in lines.items():
        axes.plot([f"{tick:g}" for tick in ticks], values, marker=".", label=name)
    axes.set(xlabel=x_label, ylabel=y_label, yscale=y_scale)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    if len(lines) > 1:
        axes.legend(frameon=False, fontsize="small")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90, metadata={"Software": None})


def run_experiments(description: str, *experiments: Callable[[Path, Path], None]) -> None:
    """Run the chosen `experiments`, each of which takes the data folder and a folder for plots."""
    known = {each.__name__: each for each in experiments}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of benchmark sets")
    parser.add_argument("--only", nargs="+", choices=known, default=list(known))
    parser.add_argument("--plots", type=Path, default=Path("docs/images"))
    arguments = parser.parse_args()
    for name in arguments.only:
        print(f"{known[name].__doc__}\n")
        known[name](arguments.data, arguments.plots)
