"""One pipeline for every method, on any executor."""

import dataclasses
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from coseg.core.errors import CosegError, listed
from coseg.core.photo import Photo
from coseg.core.png import png_digest
from coseg.core.prompts import Prompts, fingerprint, standing_edit
from coseg.core.workers import WAKE_SECONDS, Workers, thread_pool
from coseg.io.names import mask_names
from coseg.pipeline import engine
from coseg.pipeline.cluster import ClusterWorkers
from coseg.pipeline.edits import with_edits
from coseg.pipeline.engine import Answer, Attempt, Failure, Fit
from coseg.pipeline.job import Job
from coseg.pipeline.model import Model
from coseg.pipeline.prompting import EXAMPLE
from coseg.pipeline.result import NO_RECIPE, Location, Result, status_of
from coseg.pipeline.results import Results, earlier_in
from coseg.pipeline.sorting import Sorter
from coseg.store.corrections import CORRECTIONS, REMEDY, corrected_paths, load_corrections
from coseg.store.folder import OwnedFolder
from coseg.store.journal import Journal
from coseg.store.results_file import INDEX, REPORT

Progress = Callable[[float], None]


def run_job(
    job: Job,
    folder: OwnedFolder,
    workers: Workers,
    progress: Progress | None = None,
    keep: Sequence[Result] = (),
) -> Results:
    """Write each photo's mask and preview into `folder`, which is untouched if a check fails.

    `keep` holds the results of whole groups that are in the folder already, and are not run again.
    """
    started = time.perf_counter()
    run = _Run(job, folder, workers, progress)
    run.results.update((result.path, result) for result in keep)
    [device] = workers.map(type(job.method).prepare, [job.method])
    groups = run.survey()
    run.earlier.check_none_is_lost([*chain(*groups.values()), *keep])

    files = [photo.source for photo in job.inputs.photos if isinstance(photo.source, Path)]
    folder.claim([*chain(*run.names.values()), INDEX, REPORT], inputs=files)
    groups = run.sort(groups)
    if job.only_new:
        run.keep_finished(chain(*groups.values()))
    run.segment(groups)
    images = tuple(run.results[photo.path] for photo in job.inputs.photos)
    if job.inputs.root is None:
        pairs = zip(images, job.inputs.photos, strict=True)
        images = tuple(dataclasses.replace(each, original=photo.source) for each, photo in pairs)
    # The drive may have gone meanwhile.
    run.earlier.check_none_is_lost(images)

    if job.asks_for_several_kinds and not run.sorting:
        run.sort_instances(images)
    if job.save_model and run.states:
        Model(job.method, dict(sorted(run.states.items())), run.sorting).save(job.save_model)

    return Results(
        images=images,
        location=run.location,
        method=job.method.name,
        parameters=dataclasses.asdict(job.method) | {"no_absent": job.no_absent},
        model=str(job.model.resolve()) if job.model else None,
        device=device,
        learned=dict(sorted(run.learned.items())),
        skipped=job.inputs.skipped,
        notices=sorted(run.notices),
        seconds=round(time.perf_counter() - started, 2),
        folders=job.inputs.folders,
        sorting=run.sorting,
        changes=run.earlier.changes(images),
    )


class _Run:
    """The state of a job under way. Each group has a thread that hands its work to the workers."""

    def __init__(
        self, job: Job, folder: OwnedFolder, workers: Workers, progress: Progress | None
    ) -> None:
        self.job, self.folder, self.workers, self.progress = job, folder, workers, progress
        self.model = Model.read(job.model, job.method) if job.model else None
        self.earlier, self.journal = earlier_in(folder), Journal(folder.path)
        if root := job.inputs.root:
            self.earlier.forget(
                root / path for path, why in job.inputs.skipped.items() if why == EXAMPLE
            )
        count = job.kinds if isinstance(job.kinds, int) else None
        self.sorter = Sorter(job.method, workers, count, job.names, self.earlier.sorting)
        self.sorting = self.model.sorting if self.model else job.sorting
        self.states: dict[str, Any] = {}
        self._fits: dict[str, Fit] = {}
        self.corrections = load_corrections(folder.path)
        self.location = Location(job.inputs.root, folder.path.resolve())
        paths = [photo.path for photo in job.inputs.photos]
        self.names = {
            path: (f"masks/{name}", f"previews/{name.removesuffix('.png')}.jpg")
            for path, name in zip(paths, mask_names(paths), strict=True)
        }
        self.results: dict[str, Result] = {}
        self.learned: dict[str, dict[str, dict[str, float]]] = {}
        self.notices: list[str] = []
        self._described: set[str] = set()
        self._lock = threading.Lock()

    def survey(self) -> dict[str, list[Photo]]:
        """The readable photos of each group, with their digests and corrections."""
        groups = defaultdict(list)
        photos = [photo for photo in self.job.inputs.photos if photo.path not in self.results]
        self._described.update(self.results)
        identify = Attempt(engine.identify)
        for photo, found in zip(photos, self.workers.map(identify, photos), strict=True):
            if not isinstance(found, Failure):
                size, digest = found
                photo = dataclasses.replace(photo, size=size, digest=digest)
                groups[photo.group].append(self._corrected(photo))
            elif self.workers.is_local or isinstance(identify(photo), Failure):
                self._record(photo, found)
            else:
                name = photo.source if isinstance(photo.source, Path) else photo.path
                raise CosegError(
                    f"A worker cannot read {name}: {found.message}. Every worker needs "
                    "the photos at the same path as this machine, and the same extras."
                )
        self._note_unused_corrections([*chain(*groups.values())])
        return groups

    def _note_unused_corrections(self, photos: list[Photo]) -> None:
        digests, named = {photo.digest for photo in photos}, corrected_paths(self.folder.path)
        unused = {path for digest, path in named.items() if digest not in digests}
        self.notices += [
            f"{photo.path} has a correction that is not applied, as it was made for other content. "
            f"If the picture is the same, change its sha256 in {CORRECTIONS} to {photo.digest}."
            for photo in photos
            if photo.path in unused and not photo.correction
        ]

    def _corrected(self, photo: Photo) -> Photo:
        correction = self.corrections.get(photo.digest, ())
        if not Prompts(correction, photo.size).fit_their_grid():
            raise CosegError(
                f"The correction of {photo.path} in {self.folder.path / CORRECTIONS} does not fit "
                f"the photo, which is {photo.size[1]}x{photo.size[0]}. {REMEDY}"
            )
        if correction and photo.prompts.is_mask:
            self.notices.append(f"{photo.path} has a saved correction on top of its example.")
        return dataclasses.replace(photo, correction=correction)

    def sort(self, groups: dict[str, list[Photo]]) -> dict[str, list[Photo]]:
        """The photos by kind, if they have kinds. A first fit shows that at no extra cost."""
        job = self.job
        if job.is_grouped or not groups:
            return groups
        [(name, photos)] = groups.items()
        if (
            job.may_sort
            and job.only_new
            and self.earlier.has_masks
            and not (job.kinds or job.names)
        ):
            self.sorting = self.earlier.sorting
        elif job.may_sort:
            fit = engine.fit_on(self.workers, job.method, photos, self._advance)
            if fit.model is not None:
                self.sorting = self.sorter.of_photos(photos, fit)
                if not self.sorting:
                    if not job.asks_for_several_kinds:
                        self.sorting = self.sorter.of_one_kind(name, fit)
                    self._fits[self.sorting.kinds[0].name if self.sorting else name] = fit
        if not self.sorting or self.sorting.by_instance:
            return groups
        groups = self.sorter.grouped(photos, self.sorting)
        if len(groups) > 1:
            counts = listed(f"{name} ({len(photos)})" for name, photos in sorted(groups.items()))
            self.notices.append(f"The photos were sorted into {len(groups)} kinds: {counts}.")
        return groups

    def sort_instances(self, results: Sequence[Result]) -> None:
        self.sorting = self.sorter.of_instances(results)
        if self.sorting:
            names = sorted({kind.name for kind in self.sorting.kinds})
            self.notices.append(f"The objects were sorted into these kinds: {listed(names)}.")

    def keep_finished(self, photos: Iterable[Photo]) -> None:
        """Take over the earlier results of `photos`, with their files under today's names."""
        files = {}  # Two photos may have swapped names, so all is read before any is written.
        for photo in photos:
            if (before := self.earlier.of(photo)) is None or before.is_overtaken:
                continue
            # An edit could get no preview while its photo was not in its old place.
            if before.source == photo.source or not standing_edit(photo.correction):
                names = self.names[photo.path]
                for old, new in zip((before.mask_name, before.preview_name), names, strict=True):
                    if old != new and (file := self.folder.path / str(old)).is_file():
                        files[new] = file.read_bytes()
                self._keep(photo, before)
        for name, content in files.items():
            self._write(name, content)

    def segment(self, groups: Mapping[str, list[Photo]]) -> None:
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

    def _group(self, name: str, photos: list[Photo]) -> None:
        method, waiting = self.job.method, [p for p in photos if p.path not in self.results]
        if not (waiting or self.job.save_model):
            return
        if self.model:
            fit = Fit(self.model.state_of(name))
        elif name in self._fits:
            fit = self._fits.pop(name)
        else:
            fit = engine.fit_on(self.workers, method, photos, self._advance)
        if fit.model is not None:
            if learned := method.learned(fit.model):
                self.learned[name] = learned
            if notice := method.notice(fit.model):
                self.notices.append(f"{name} {notice}")
            if self.job.save_model:
                self.states[name] = fit.model

        model = fit.model
        if isinstance(self.workers, ClusterWorkers):
            model = self.workers.share(model)
        predictions = (fit.predictions.get(engine.key(method, photo)) for photo in waiting)
        segment = partial(Attempt(engine.segment), method)
        answers = self.workers.map(segment, repeat(model), waiting, predictions)
        for photo, answer in zip(waiting, answers, strict=True):
            self._record(photo, answer)

        readable = {self.results[photo.path].digest for photo in photos} - {None}
        if len(readable) == 1 and not (self.job.model or any(photo.prompts for photo in photos)):
            self.notices.append(
                f"{name} has only one distinct photo, so nothing could be compared: "
                "its mask is the most prominent object."
            )

    def _record(self, photo: Photo, answer: Answer | Failure) -> None:
        result = partial(
            Result, path=photo.path, group=photo.group, prompts=photo.given, location=self.location
        )
        if isinstance(answer, Failure):
            self.results[photo.path] = result(status="failed", error=answer.message)
        elif before := self._edited_meanwhile(photo):
            self._keep(photo, before)
        else:
            mask_name, preview_name = self.names[photo.path]
            self._write(mask_name, answer.mask)
            self.folder.write(preview_name, answer.preview)
            self.results[photo.path] = result(
                status=status_of(photo, is_empty=answer.is_empty, no_absent=self.job.no_absent),
                confidence=answer.confidence,
                size=photo.size,
                digest=photo.digest,
                details=answer.details,
                correction=fingerprint(photo.correction),
                mask_name=mask_name,
                mask_digest=png_digest(answer.mask),
                preview_name=preview_name,
            )
        self._advance(photo)

    def _edited_meanwhile(self, photo: Photo) -> Result | None:
        """A photo's earlier result, if its mask was edited after this run began."""
        before = self.earlier.of(photo)
        if before is None or before.mask_name != self.names[photo.path][0]:
            return None
        return before if with_edits([before], self.journal)[0].edit else None

    def _keep(self, photo: Photo, before: Result) -> None:
        mask_name, preview_name = self.names[photo.path]
        self.results[photo.path] = dataclasses.replace(
            before,
            path=photo.path,
            group=photo.group,
            prompts=photo.given or before.prompts,
            mask_name=mask_name,
            preview_name=preview_name,
            location=self.location,
            recipe=NO_RECIPE,
        )
        self._advance(photo)

    def _write(self, name: str, content: bytes) -> None:
        self.journal.note(name, content)
        self.folder.write(name, content)

    def _advance(self, photo: Photo) -> None:
        """Report progress: a photo is half done once it is described."""
        with self._lock:
            self._described.add(photo.path)
            if self.progress:
                self.progress((len(self._described) + len(self.results)) / (2 * len(self.names)))
