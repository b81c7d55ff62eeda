"""Where the time goes, and how time and memory grow with the size and number of photos."""

import itertools
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from PIL import Image

import coseg
from benchmarks.loads import LOAD_NAMES, LOADS, true_run
from benchmarks.measure import COSEG, measure
from benchmarks.output import print_head, print_row, run_experiments
from benchmarks.sets import groups_of
from coseg.core.grids import size_with_area
from coseg.core.photo import Photo
from coseg.core.workers import local_workers
from coseg.io.decode import decode, upright_size
from coseg.io.identity import digest
from coseg.methods.consensus.qualities import QUALITIES
from coseg.networks.dinov2.layout import PATCH
from coseg.networks.dinov2.on_onnx import OnnxNetwork
from coseg.networks.loading import assembled
from coseg.networks.pixels import normalised_pixels
from coseg.networks.weights import DINOV2
from coseg.pipeline import engine
from coseg.refine.scene import Scene
from coseg.vision.scores import jaccard


def sizes(data: Path, plots: Path) -> None:
    """The whole command, with an empty cache and then again. The photos are enlarged copies."""
    print_head("command", "seconds", "GB", "seconds, again")
    print_row("--help", median(measure(*COSEG, "--help").seconds for _ in range(5)), "", "")
    originals = [photo for group in groups_of(data, "fashion") for photo in group.photos]
    for count, megapixels in ((2, 0.1), (5, 2), (30, 0.5), (20, 24)):
        with tempfile.TemporaryDirectory() as scratch:
            photos = Path(scratch, "photos")
            photos.mkdir()
            for original in originals[:count]:
                with Image.open(original) as image:
                    size = size_with_area(image.size, int(megapixels * 1e6))
                    image.resize(size).save(photos / original.name, quality=92)
            command = (*COSEG, "run", photos, "-o", Path(scratch, "out"))
            first, again = (measure(*command, cache=Path(scratch, "cache")) for _ in range(2))
        label = f"{count} photos of {megapixels} MP"
        print_row(label, f"{first.seconds:.2f}", f"{first.gigabytes:.2f}", f"{again.seconds:.2f}")


def counts(data: Path, plots: Path) -> None:
    """One group of distinct crops of the fashion photos. J is of the 200 that both runs hold."""
    print_head("photos", "seconds", "GB", "J")
    originals = [(group, photo) for group in groups_of(data, "fashion") for photo in group.photos]
    crops = [(*each, cut) for cut, each in itertools.product(range(17), originals)]
    with tempfile.TemporaryDirectory() as scratch:
        photos, out = Path(scratch, "photos"), Path(scratch, "out")
        photos.mkdir()
        for count in (200, 2000):
            for index, (_, photo, cut) in enumerate(crops[:count]):
                Image.fromarray(decode(photo).picture[cut:]).save(photos / f"{index:04}.jpg")
            cost = measure(*COSEG, "run", photos, "-o", out, cache=Path(scratch, f"cache{count}"))
            pairs = zip(coseg.Results.load(out)[:200], crops, strict=False)
            j = fmean(jaccard(r.mask, group.truth(photo)[cut:]) for r, (group, photo, cut) in pairs)
            print_row(count, f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}", j)


def commands(data: Path, plots: Path) -> None:
    """Each method and each other command, with an empty cache.

    Of the ways to run consensus, only Python's takes the 2,000 photos: `counts` has the command's.
    """
    segment = "import coseg, sys; [each.mask for each in coseg.segment(sys.argv[1])]"
    run = (*COSEG, "run", "{photos}", "-o", "{scratch}/out")
    rows = {
        "`run`": (*run,),
        "`coseg.segment`, reading each mask": (sys.executable, "-c", segment, "{photos}"),
        "`run --quality fast`": (*run, "--quality", "fast"),
        "`run --quality best`": (*run, "--quality", "best"),
        "`run --method shape-transfer`": (*run, "--method", "shape-transfer"),
        "`run --method adaptive`": (*run, "--method", "adaptive"),
        "`evaluate`": (*COSEG, "evaluate", "{truth}", "{truth}"),
    }
    print_head("Seconds", *LOAD_NAMES, "Peak GB")
    with tempfile.TemporaryDirectory() as loads:
        truths = [true_run(data, Path(loads, str(load)), *load) for load in LOADS]
        for label, command in rows.items():
            costs = []
            for truth, (count, _) in zip(truths, LOADS, strict=True):
                with tempfile.TemporaryDirectory() as scratch:
                    places = {"photos": truth.parent / "photos", "truth": truth, "scratch": scratch}
                    words = (word.format(**places) for word in command)
                    is_skipped = count > 2 and "run" in command and "--method" not in command
                    costs.append(None if is_skipped else measure(*words, cache=Path(scratch, "c")))
            peak = max(cost.gigabytes for cost in costs if cost)
            print_row(label, *(f"{c.seconds:.1f}" if c else "" for c in costs), f"{peak:.2f}")


def stages(data: Path, plots: Path) -> None:
    """Milliseconds of one core for each photo of five captures, step by step, with no cache."""
    os.environ["COSEG_CACHE_GB"] = "0"
    for quality in ("fast", "balanced", "best"):
        method, spent, count = coseg.Consensus(quality=quality), Counter(), 0
        method.prepare()
        with local_workers():
            for group in groups_of(data, "captures")[::2]:
                count += len(group.photos)
                _time_group(method, group.photos, spent)
        print_head("quality", *spent, "all")
        seconds = (*spent.values(), spent.total())
        print_row(quality, *(f"{1000 * each / count:.0f}" for each in seconds))


def _time_group(method: coseg.Consensus, files: list[Path], spent: Counter) -> None:
    photos = [
        Photo(each.name, "", each, (), (), digest(each), upright_size(each)) for each in files
    ]
    sample = [_timed(engine.describe, spent, "describe")(method, photo) for photo in photos]
    model, predictions = _timed(method.fit, spent, "fit")(sample, map)
    for photo, prediction in zip(photos, predictions, strict=True):
        scene = Scene(photo, model)
        _timed(getattr, spent, "decode")(scene, "decoded")
        for stage in method.stages:
            prediction = _timed(stage, spent, type(stage).__name__)(prediction, scene)
        _timed(engine.refine, spent, "encode")(prediction, scene, ())


def backbone(data: Path, plots: Path) -> None:
    """Milliseconds for the same input on one core, beside transformers."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    folder = DINOV2["small"].locate()
    ours, theirs = (
        OnnxNetwork(assembled(DINOV2["small"], "dinov2")),
        AutoModel.from_pretrained(folder),
    )
    picture = decode(groups_of(data, "icoseg")[0].photos[0]).picture
    rows, columns = size_with_area(picture.shape, QUALITIES["balanced"].patches)
    pixels = normalised_pixels(picture, (rows * PATCH, columns * PATCH))
    batch, spent = torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous(), Counter()
    with local_workers(), torch.inference_mode():
        for repeat in range(12):
            if repeat == 2:
                spent.clear()
            _timed(ours, spent, "coseg")(pixels)
            _timed(theirs, spent, "transformers")(batch)
    print_head(*spent, "ratio")
    ratio = spent["transformers"] / spent["coseg"]
    print_row(*(f"{100 * each:.0f}" for each in spent.values()), f"{ratio:.1f}")


def _timed(function, spent: Counter, label: str):
    def timed(*arguments):
        started = time.thread_time()
        output = function(*arguments)
        spent[label] += time.thread_time() - started
        return output

    return timed


if __name__ == "__main__":
    run_experiments(__doc__, sizes, counts, commands, stages, backbone)
