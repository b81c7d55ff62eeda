"""The calls that do the main job: masking a group, and learning one."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Literal

from coseg.core.errors import CosegError
from coseg.core.options import Device, MethodName, Quality
from coseg.core.workers import Workers, local_workers, usable_cores
from coseg.methods.base import AnyMethod, Method
from coseg.methods.registry import method_type, with_options
from coseg.pipeline.cluster import cluster_workers
from coseg.pipeline.fitting import fit_job
from coseg.pipeline.inputs import PathLike, PhotoLike, gather
from coseg.pipeline.job import Job
from coseg.pipeline.model import Model
from coseg.pipeline.notebook import shown_progress
from coseg.pipeline.prompting import Boxes, Examples, Names, Points, attach_prompts, checked_names
from coseg.pipeline.results import Results
from coseg.pipeline.run import Progress, run_job
from coseg.store.cache import feature_cache
from coseg.store.folder import OwnedFolder


def segment(
    photos: PhotoLike | Iterable[PhotoLike],
    *,
    out: PathLike | None = None,
    groups: bool = False,
    kinds: int | Literal["auto"] | None = None,
    names: Names = (),
    method: MethodName | AnyMethod = "consensus",
    quality: Quality | None = None,
    device: Device | None = None,
    example: Examples = (),
    include: Points = (),
    exclude: Points = (),
    box: Boxes = (),
    no_absent: bool = False,
    only_new: bool = False,
    save_model: PathLike | None = None,
    model: PathLike | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Results:
    """Find the object that the photos share, and return its mask in each.

    Parameters
    ----------
    photos
        Folders (searched recursively) and files; or Pillow images, RGB arrays, the bytes of image
        files and binary files.
    out
        A folder to write into as photos finish. Corrections saved there are obeyed, and so are
        masks that were edited there. Without it, the masks wait in a temporary folder for as long
        as a result is in use.
    groups
        Take each subfolder as a separate group. Loose photos form one more.
    kinds
        Sort the objects into this many kinds, or ``"auto"``; a photo may then hold several.
        Without it, only a folder in which no object is in most photos is sorted, photo by photo.
    names
        ``{photo: name}``, or ``{(photo, x, y): name}``: what the kind shown there is called.
    method
        A name, or a method with its parameters, such as ``coseg.ShapeTransfer(alpha=3)``.
    quality
        ``"fast"``, ``"balanced"`` (the default) or ``"best"``.
    device
        ``"auto"`` (the default), ``"cpu"``, ``"cuda"`` or ``"mps"``.
    example
        ``{photo: mask}``: true masks that say which object is meant. A photo is named by its path,
        its path relative to the photos, or its position. A mask is a file, image or array.
    include, exclude
        ``[(photo, x, y), ...]``: points on and off the object, in upright pixels.
    box
        ``[(photo, x0, y0, x1, y1), ...]``: boxes, each filled by a thing to add.
    no_absent
        Every photo shows the object, so never answer ``"absent"``.
    only_new
        Leave the finished masks in `out` as they are, and mask only the photos that it lacks.
    save_model, model
        A file in which to keep what is learned from one group; one to apply instead of learning.
    scheduler, executor
        The address of a Dask scheduler, or any executor. By default, a thread for each core.
    progress
        Called with the share of the work that is done. Without it, a notebook shows a bar.

    Returns
    -------
    A `Result` for each photo, in input order. A photo that cannot be read has status ``"failed"``.

    Raises
    ------
    CosegError
        If the call is unusable. The message gives the cause and the remedy.
    """
    chosen = _method(method, quality, device, no_absent)
    _require("model", model, str | os.PathLike | None, "the file that Model.save wrote")
    _check_callbacks(executor, progress)
    inputs = gather(photos, groups=groups, out=_path(out))
    job = Job(
        inputs=attach_prompts(inputs, example, include, exclude, box),
        method=chosen,
        no_absent=getattr(chosen, "no_absent", no_absent),
        only_new=only_new,
        is_grouped=groups,
        kinds=kinds,
        names=checked_names(inputs, names),
        model=_path(model),
        save_model=_path(save_model),
    )
    job.check()
    if only_new and out is None:
        raise CosegError("only_new adds to an output folder. Give that folder as out.")
    feature_cache()  # A faulty setting is refused before anything is written.
    cluster = _workers(scheduler, executor, inputs.root)
    with shown_progress("Segmenting", progress) as shown:
        if out is None:
            with cluster as workers:
                return _run_in_temporary_folder(job, workers, shown)
        with OwnedFolder(Path(out)).held("`coseg run`") as folder:
            with cluster as workers:
                results = run_job(job, folder, workers, shown)
            results.complete(folder)
    return results


def fit(
    photos: PhotoLike | Iterable[PhotoLike],
    *,
    method: MethodName | AnyMethod = "consensus",
    quality: Quality | None = None,
    device: Device | None = None,
    example: Examples = (),
    include: Points = (),
    exclude: Points = (),
    box: Boxes = (),
    no_absent: bool = False,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn the object that the photos share, so that `Model.predict` finds it in other photos.

    The photos form one group, of which only the sample is described. They and the options are as
    in `segment`.

    Raises
    ------
    CosegError
        If the call is unusable, or no photo can be read.
    """
    chosen = _method(method, quality, device, no_absent)
    _check_callbacks(executor, progress)
    inputs = gather(photos, groups=False, out=None)
    job = Job(inputs=attach_prompts(inputs, example, include, exclude, box), method=chosen)
    job.check()
    cluster = _workers(scheduler, executor, inputs.root)
    with shown_progress("Learning", progress) as shown, cluster as workers:
        return fit_job(job, workers, shown)


def _method(
    method: MethodName | AnyMethod, quality: Quality | None, device: Device | None, no_absent: bool
) -> AnyMethod:
    chosen = method_type(method)() if isinstance(method, str) else method
    _require("method", chosen, Method, "a name, or an instance such as coseg.Consensus()")
    return with_options(chosen, quality=quality, device=device, no_absent=no_absent or None)


def _check_callbacks(executor: Executor | None, progress: Progress | None) -> None:
    _require("executor", executor, Executor | None, "a concurrent.futures executor")
    _require("progress", progress, Callable | None, "a function that takes the share done")


def _require(option: str, value: object, kind: Any, expected: str) -> None:
    if not isinstance(value, kind):
        raise CosegError(f"{option} must be {expected}, not {value!r}.")


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)


def _workers(
    scheduler: str | None, executor: Executor | None, photos: Path | None
) -> AbstractContextManager[Workers]:
    if scheduler is not None and executor is not None:
        raise CosegError("Give a scheduler or an executor, not both.")
    if scheduler is not None:
        return cluster_workers(scheduler, photos)
    if executor is not None:
        # An executor does not tell its size; this keeps about 50 tasks in flight for each group.
        return nullcontext(Workers(executor, max(16, usable_cores())))
    return local_workers()


def _run_in_temporary_folder(job: Job, workers: Workers, progress: Progress | None) -> Results:
    path = Path(tempfile.mkdtemp(prefix="coseg-"))
    try:
        results = run_job(job, OwnedFolder(path), workers, progress)
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        raise
    # Every result refers to the location, so the folder lasts as long as any of them.
    weakref.finalize(results.location, shutil.rmtree, path, ignore_errors=True)
    return results
