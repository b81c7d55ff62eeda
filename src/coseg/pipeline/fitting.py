"""Learning a group without masking its photos."""

import dataclasses
from itertools import count

from coseg.core.errors import CosegError, listed
from coseg.core.workers import Workers
from coseg.pipeline import engine
from coseg.pipeline.engine import Attempt, Failure
from coseg.pipeline.job import Job
from coseg.pipeline.model import Model
from coseg.pipeline.run import Progress
from coseg.pipeline.sorting import Sorter


def fit_job(job: Job, workers: Workers, progress: Progress | None) -> Model:
    """The model of a job with one group. Photos that cannot be read are left out, and named."""
    method, given, photos, failures = job.method, job.inputs.photos, [], []
    method.prepare()
    for photo, found in zip(given, workers.map(Attempt(engine.identify), given), strict=True):
        if isinstance(found, Failure):
            failures.append(f"{photo.path} ({found.message})")
        else:
            photos.append(dataclasses.replace(photo, size=found[0], digest=found[1]))

    # The last step is the fit itself.
    steps = min(len(photos), method.sample_size + sum(bool(each.given) for each in photos)) + 1
    report, described = progress or id, count(1)
    fit = engine.fit_on(workers, method, photos, lambda _: report(min(1, next(described) / steps)))
    if fit.model is None:
        causes = listed(failures) or "they are damaged or incomplete"
        raise CosegError(f"None of the photos can be read: {causes}.")

    notices = [f"These cannot be read, and were left out: {listed(failures)}."] if failures else []
    if len(fit.predictions) == 1 and not any(each.given for each in photos):
        notices.append("With only one distinct photo, its most prominent object was learned.")
    sorter, states = Sorter(method, workers), {given[0].group: fit.model}
    if sorting := sorter.of_photos(photos, fit) if job.may_sort else None:
        groups = sorter.grouped(photos, sorting)
        states = {
            name: engine.fit_on(workers, method, each, id).model for name, each in groups.items()
        }
        notices.append(f"The photos were sorted into {len(groups)} kinds: {listed(groups)}.")
    elif notice := method.notice(fit.model):
        notices.append(f"{given[0].group} {notice}")
    report(1.0)
    return Model(method, states, sorting, notices)
