"""The wall time and peak memory of a whole command."""

import contextlib
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

COSEG = (sys.executable, "-m", "coseg")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def measure(*command: str | Path, cache: Path | None = None) -> Cost:
    """Run a command with the feature cache in `cache`. Memory is summed over its processes."""
    environment = os.environ | ({"COSEG_CACHE": str(cache)} if cache else {})
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), env=environment, **QUIET)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            process.wait(timeout=0.05)
    seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"Exit status {process.returncode}: {' '.join(map(str, command))}")
    return Cost(seconds, peak / 1e9)
