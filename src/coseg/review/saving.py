"""Saving is the same run again, for the groups that were corrected."""

import dataclasses
from collections.abc import Collection

from coseg.folder import OwnedFolder
from coseg.pipeline.job import Job
from coseg.pipeline.run import Progress, run_job
from coseg.results import Results
from coseg.workers import Workers


def rerun(saved: Results, groups: Collection[str], workers: Workers, progress: Progress) -> Results:
    """Rewrite the masks of `groups` under the corrections on disk, then the index and report."""
    folder = OwnedFolder(saved.location.out)
    keep = [result for result in saved if result.group not in groups]
    fresh = run_job(Job.of(saved), folder, workers, progress, keep)

    # A notice begins with the group or photo that it is about.
    subjects = (*groups, *(result.path for result in saved if result.group in groups))
    openings = tuple(f"{subject} " for subject in subjects)
    standing = {notice for notice in saved.notices if not notice.startswith(openings)}
    results = dataclasses.replace(
        fresh,
        learned=dict(sorted({**saved.learned, **fresh.learned}.items())),
        notices=sorted({*standing, *fresh.notices}),
        seconds=saved.seconds,
    )
    results.complete(folder)
    return results
