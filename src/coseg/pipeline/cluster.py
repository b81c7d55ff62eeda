"""Workers on a Dask cluster."""

import time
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
WATCH_SECONDS = 1
RETURN_SECONDS = 30
"""How long a run waits without workers, since those that die are often restarted."""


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
    """Connect to a scheduler, and check that each worker, however late, can do the job."""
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

    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise CosegError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from error
        crew = _Crew(client, address, photos)
        count = crew.check()
        try:
            yield ClusterWorkers(
                client.get_executor(pure=False), count, watch=crew.watch, client=client
            )
        except KilledWorker as error:
            raise CosegError(
                "One task has killed several workers, most likely for lack of memory. "
                "Raise --memory-limit of `dask worker`, or lower its --nthreads."
            ) from error
        except CancelledError as error:
            raise crew.lost_scheduler() from error
        except Exception:
            crew.check()  # An unfit worker, or a scheduler that has gone, is the better answer.
            raise
        crew.check()


class _Crew:
    """A cluster's workers, which come and go during a run."""

    def __init__(self, client: Any, address: str, photos: Path | None) -> None:
        self._client, self._address, self._photos = client, address, photos
        self._fit: set[str] = set()
        self._checked_at = self._staffed_at = time.monotonic()

    def watch(self) -> None:
        """Called while a task is awaited, by any thread."""
        if (now := time.monotonic()) - self._checked_at < WATCH_SECONDS:
            return
        self._checked_at = now
        if self.check():
            self._staffed_at = now
        elif now - self._staffed_at > RETURN_SECONDS:
            raise CosegError(
                f"All workers of the scheduler at {self._address} are gone. Start some with "
                f"`dask worker {self._address}`, and repeat the run."
            )

    def check(self) -> int:
        """Refuse any new worker that cannot do the job, and count the threads of all."""
        photos = self._photos

        # Defined here so that it travels by value, to workers that may lack coseg.
        def survey() -> tuple[str | None, bool]:
            try:
                from coseg.core.version import SOURCE_VERSION as THEIRS
            except ImportError:
                return None, False
            return THEIRS, photos is None or photos.is_dir()

        # Dask's executor never ends a task whose result was on its way when the scheduler went.
        if self._client.status != "running":
            raise self.lost_scheduler()
        try:
            threads = self._client.nthreads()
            new = list(threads.keys() - self._fit)
            answers = self._client.run(survey, workers=new, on_error="ignore") if new else {}
        except (OSError, RuntimeError) as error:
            raise self.lost_scheduler() from error
        for worker, (version, sees_photos) in answers.items():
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
            self._fit.add(worker)
        return sum(threads.values())

    def lost_scheduler(self) -> CosegError:
        return CosegError(
            f"The scheduler at {self._address} has stopped or restarted. "
            "Once it is back, repeat the run."
        )
