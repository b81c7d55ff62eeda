"""Workers on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coseg import __version__
from coseg.errors import CosegError
from coseg.workers import Workers

PATIENCE_SECONDS = 5


@contextmanager
def cluster_workers(address: str, photos: Path | None) -> Iterator[Workers]:
    """Connect to a scheduler, and check that each of its workers can do the job."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise CosegError(
            'A scheduler needs the [cluster] extra. In the coseg folder: pip install ".[cluster]"'
        ) from error

    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CosegError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints, such as tcp://HOST:8786."
        ) from error

    # Defined here so that it travels by value, to workers that may lack coseg.
    def survey() -> tuple[str | None, bool]:
        from importlib.metadata import distributions

        installed = next(iter(distributions(name="coseg")), None)
        return installed.version if installed else None, photos is None or photos.is_dir()

    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise CosegError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from error
        for worker, (version, sees_photos) in client.run(survey).items():
            if version != __version__:
                found = f"coseg {version}" if version else "no coseg"
                raise CosegError(f"The worker {worker} has {found}. Install coseg {__version__}.")
            if not sees_photos:
                raise CosegError(
                    f"The worker {worker} cannot see {photos}. "
                    "Every worker needs the photos at the same path as this machine."
                )
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
        except KilledWorker as error:
            raise CosegError(
                "One task has killed several workers, most likely for lack of memory. "
                "Raise --memory-limit of `dask worker`, or lower its --nthreads."
            ) from error
