"""What every benchmark shares. A benchmark module has a function `run()` that yields `Figure`s.

With a `HEADER` of its own, it yields rows of text.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Figure:
    """One measurement, beside its baseline from the same run."""

    name: str
    value: float
    unit: str = "s"
    baseline: float | None = None
    baseline_name: str = ""
    goal: str = ""


class Cost(NamedTuple):
    seconds: float
    """Of the processor, user and system."""
    megabytes: float
    """At the peak."""


def amount(value: float, unit: str) -> str:
    if unit == "s" and value < 0.1:
        value, unit = value * 1000, "ms"
    if unit == "ms" and value < 0.1:
        value, unit = value * 1000, "µs"
    return f"{value:,.0f} {unit}" if abs(value) >= 100 else f"{value:.3g} {unit}"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments: object, folder: Path) -> None:
    """Run `cuelab` in a fresh process."""
    line = [sys.executable, "-m", "cuelab.cli", *map(str, arguments)]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)


# A process starts with its parent's peak memory on record, so a small one stands in between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def cost(*arguments: object, folder: Path, env: Mapping[str, str] | None = None) -> Cost:
    """Of `cuelab` in a fresh process, on Linux."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "cuelab.cli", *map(str, arguments)]
    taken, peak = subprocess.check_output(line, cwd=folder, env={**os.environ, **(env or {})}).split()
    return Cost(float(taken), int(peak) / 1e3)
