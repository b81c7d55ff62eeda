"""Workers on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coseg.core.errors import CosegError
from coseg.core.version import SOURCE_VERSION
from coseg.core.workers import Workers

PATIENCE_SECONDS = 5


@dataclass(kw_only=True)
class ClusterWorkers(Workers):
    """Workers that can keep a value for many tasks."""

    client: Any

    def share(self, value: object) -> object:
        """Send `value` once. What is returned stands for it among the arguments of `map`."""
        # Scattered data dies with its workers. A task's result is made again by the scheduler.
        return self.client.submit(lambda same: same, value, pure=False)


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
        try:
            from coseg.core.version import SOURCE_VERSION as THEIRS
        except ImportError:
            return None, False
        return THEIRS, photos is None or photos.is_dir()

    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise CosegError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from error
        for worker, (version, sees_photos) in client.run(survey).items():
            if version != SOURCE_VERSION:
                found = f"coseg {version}" if version else "no coseg, or an older one"
                raise CosegError(
                    f"The worker {worker} has {found}. "
                    f"Install this machine's coseg ({SOURCE_VERSION}) there, and restart it."
                )
            if not sees_photos:
                raise CosegError(
                    f"The worker {worker} cannot see {photos}. "
                    "Every worker needs the photos at the same path as this machine."
                )
        # Dask's executor never ends a task whose result was on its way when the scheduler went.
        workers = ClusterWorkers(
            client.get_executor(pure=False),
            sum(client.nthreads().values()),
            is_lost=lambda: client.status != "running",
            client=client,
        )
        try:
            yield workers
        except KilledWorker as error:
            raise CosegError(
                "One task has killed several workers, most likely for lack of memory. "
                "Raise --memory-limit of `dask worker`, or lower its --nthreads."
            ) from error
        except Exception as error:
            if not (workers.is_lost() or isinstance(error, CancelledError)):
                raise
            raise CosegError(
                f"The scheduler at {address} has stopped or restarted. "
                "Once it is back, repeat the run."
            ) from error
