"""One pipeline for every method, on any executor."""

import dataclasses
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_EXCEPTION, wait
from functools import partial
from itertools import chain
from pathlib import Path

from coseg.corrections import CORRECTIONS, REMEDY, load_corrections
from coseg.errors import CosegError
from coseg.folder import OwnedFolder
from coseg.marks import Marks
from coseg.photos.names import mask_names
from coseg.pipeline import steps
from coseg.pipeline.cluster import ClusterWorkers
from coseg.pipeline.inputs import Item
from coseg.pipeline.job import Job
from coseg.pipeline.model_file import load_model, save_model
from coseg.pipeline.steps import Attempt, Failure, Finished, Fit
from coseg.results import INDEX, REPORT, Location, Result, Results, status_of
from coseg.workers import WAKE_SECONDS, Workers, thread_pool

Progress = Callable[[float], None]


def run_job(
    job: Job,
    folder: OwnedFolder,
    workers: Workers,
    progress: Progress | None = None,
    keep: Iterable[Result] = (),
) -> Results:
    """Write each photo's mask and preview into `folder`, which is untouched if a check fails.

    `keep` holds the results of whole groups that are in the folder already, and are not run again.
    """
    started = time.perf_counter()
    run = _Run(job, folder, workers, progress)
    run.results.update((result.path, result) for result in keep)
    [device] = workers.map(type(job.method).prepare, [job.method])
    groups = run.survey()

    files = [item.source for item in job.inputs.items if isinstance(item.source, Path)]
    folder.claim([*chain(*run.names.values()), INDEX, REPORT], inputs=files)
    run.segment(groups)

    return Results(
        images=tuple(run.results[item.path] for item in job.inputs.items),
        location=run.location,
        method=job.method.name,
        parameters=dataclasses.asdict(job.method) | {"no_absent": job.no_absent},
        model=str(job.model.resolve()) if job.model else None,
        device=device,
        learned=dict(sorted(run.learned.items())),
        skipped=job.inputs.skipped,
        notices=sorted(run.notices),
        seconds=round(time.perf_counter() - started, 2),
    )


class _Run:
    """The state of a job under way. Each group has a thread that hands its work to the workers."""

    def __init__(
        self, job: Job, folder: OwnedFolder, workers: Workers, progress: Progress | None
    ) -> None:
        self.job, self.folder, self.workers, self.progress = job, folder, workers, progress
        self.model = load_model(job.model, job.method) if job.model else None
        self.corrections = load_corrections(folder.path)
        self.location = Location(job.inputs.root, folder.path.resolve())
        paths = [item.path for item in job.inputs.items]
        self.names = {
            path: (f"masks/{name}", f"previews/{name.removesuffix('.png')}.jpg")
            for path, name in zip(paths, mask_names(paths), strict=True)
        }
        self.results: dict[str, Result] = {}
        self.learned: dict[str, dict[str, dict[str, float]]] = {}
        self.notices: list[str] = []
        self._described: set[str] = set()
        self._lock = threading.Lock()

    def survey(self) -> dict[str, list[Item]]:
        """The readable photos of each group, with their digests and corrections."""
        groups = defaultdict(list)
        items = [item for item in self.job.inputs.items if item.path not in self.results]
        self._described.update(self.results)
        identify = Attempt(steps.identify)
        for item, found in zip(items, self.workers.map(identify, items), strict=True):
            if not isinstance(found, Failure):
                size, digest = found
                item = dataclasses.replace(item, size=size, digest=digest)
                groups[item.group].append(self._corrected(item))
            elif self.workers.is_local or isinstance(identify(item), Failure):
                self._record(item, found)
            else:
                raise CosegError(
                    f"A worker cannot read {item.source}: {found.message}. Every worker needs "
                    "the photos at the same path as this machine, and the same extras."
                )
        return groups

    def _corrected(self, item: Item) -> Item:
        correction = self.corrections.get(item.digest, Marks())
        if not correction.fits(item.size):
            raise CosegError(
                f"The correction of {item.path} in {self.folder.path / CORRECTIONS} does not fit "
                f"the photo, which is {item.size[1]}x{item.size[0]}. {REMEDY}"
            )
        if correction and item.hints.example:
            self.notices.append(f"{item.path} follows its saved correction, not its example.")
        return dataclasses.replace(item, marks=item.hints.then(correction))

    def segment(self, groups: Mapping[str, list[Item]]) -> None:
        """Run just enough groups side by side to fill the workers: each holds its sample."""
        side_by_side = self.workers.count
        if self.workers.is_local:
            typical = min(self.job.method.sample_size, len(self.names) / max(1, len(groups)))
            side_by_side = math.ceil(self.workers.count / typical)
        with thread_pool(side_by_side + 1) as pool:
            try:
                running = {pool.submit(self._group, *group) for group in groups.items()}
                while running:
                    done, running = wait(running, WAKE_SECONDS, FIRST_EXCEPTION)
                    for group in done:
                        group.result()
            finally:
                self.workers.stopped = len(self.results) < len(self.names)

    def _group(self, name: str, items: list[Item]) -> None:
        method = self.job.method
        fit = Fit(self.model) if self.job.model else self._learn(items)
        if fit.model is not None:
            if learned := method.learned(fit.model):
                self.learned[name] = learned
            if self.job.save_model:
                save_model(self.job.save_model, method, fit.model)

        # Only a photo without a segment needs the model, which is costly to send elsewhere.
        segments = [fit.segments.get(steps.identity(item)) for item in items]
        model = fit.model
        if isinstance(self.workers, ClusterWorkers) and not all(segments):
            model = self.workers.share(model)
        models = (None if segment else model for segment in segments)
        answers = self.workers.map(partial(Attempt(steps.answer), method), models, items, segments)
        for item, answer in zip(items, answers, strict=True):
            self._record(item, answer)

        readable = {self.results[item.path].digest for item in items} - {None}
        if len(readable) == 1 and not (self.job.model or any(item.marks for item in items)):
            self.notices.append(
                f"{name} has only one distinct photo, so nothing could be compared: "
                "its mask is the most prominent object."
            )

    def _learn(self, items: list[Item]) -> Fit:
        if self.workers.is_local:
            return steps.learn(self.job.method, items, self.workers.map, self._advance)
        # One task, so that features never cross the network.
        [fit] = self.workers.map(steps.learn, [self.job.method], [items])
        return fit

    def _record(self, item: Item, answer: Finished | Failure) -> None:
        result = partial(
            Result, path=item.path, group=item.group, hints=item.hints, location=self.location
        )
        if isinstance(answer, Failure):
            self.results[item.path] = result(status="failed", error=answer.message)
        else:
            mask_name, preview_name = self.names[item.path]
            self.folder.write(mask_name, answer.mask)
            self.folder.write(preview_name, answer.preview)
            self.results[item.path] = result(
                status=status_of(
                    is_empty=answer.is_empty, marks=item.marks, no_absent=self.job.no_absent
                ),
                confidence=answer.confidence,
                size=answer.size,
                digest=item.digest,
                details=answer.details,
                correction=self.corrections.get(item.digest, Marks()).fingerprint(),
                mask_name=mask_name,
                preview_name=preview_name,
            )
        self._advance(item)

    def _advance(self, item: Item) -> None:
        """Report progress: a photo is half done once it is described."""
        with self._lock:
            self._described.add(item.path)
            if self.progress:
                self.progress((len(self._described) + len(self.results)) / (2 * len(self.names)))
