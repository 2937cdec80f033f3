"""Every command and public function on small, usual and tenfold inputs. It needs Linux.

Each cell is one run's processor time and peak memory, with its ratio to the row's usual cell. Above 10 in a tenfold
cell, the job grows faster than its input. The usual cell itself is set against the job's first input.

ONLY=<regular expression> picks rows by job and input, as in ONLY="design.*five". The functions of one input run
together: ONLY="functions.*board".
"""

import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ..published import DATA
from ..timing import Cost, amount, cost
from .inputs import FIRST, OWN, SIZES, Inputs
from .jobs import ANALYSING, COMMANDS, LOGS, PLANNING

HEADER = ("Job", "Input", FIRST, *SIZES)
Source = Callable[[str, str], Inputs]
Row = tuple[str, str, dict[str, Cost]]
"""A job, its input, and the cost of each size."""


def run() -> Iterator[list[str]]:
    with TemporaryDirectory() as scratch:
        inputs = cache(lambda name, size: Inputs(name, *SIZES[size], Path(scratch)))
        firsts: dict[str, Cost] = {}
        for job, name, costs in chain(_commands(inputs, scratch), _functions(inputs)):
            first = firsts.setdefault(job, costs["usual"])
            baselines = dict.fromkeys(costs, costs["usual"]) | {"usual": first}
            cells = {size: _cell(own, baselines[size]) for size, own in costs.items()}
            yield [f"`{job}`", name, *(cells.get(size, "") for size in HEADER[2:])]


def _cell(own: Cost, baseline: Cost) -> str:
    ratio = "" if own is baseline else f" ({own.seconds / baseline.seconds:.1f}×)"
    return f"{amount(own.seconds, 's')}{ratio}, {own.megabytes:,.0f} MB"


def _wanted(*names: str) -> bool:
    return bool(re.search(os.environ.get("ONLY", ""), " ".join(names)))


def _commands(inputs: Source, scratch: str) -> Iterator[Row]:
    def fresh(line: str, name: str, size: str) -> Cost:
        given = inputs(name, "usual" if size == FIRST else size)
        words = [word.format(given, published=DATA) for word in line.split()]
        env = {"NUMBA_CACHE_DIR": mkdtemp(dir=scratch)} if size == FIRST else {}
        return cost(*words, folder=Path(mkdtemp(dir=scratch)), env=env)

    for line, studies in COMMANDS.items():
        job = "cuelab " + re.sub(r" \{.*", "", line)
        for name, sizes in studies.items():
            if _wanted(job, name) and ("{published}" not in line or DATA.is_dir()):
                yield job, name, {size: fresh(line, name, size) for size in sizes}


def _functions(inputs: Source) -> Iterator[Row]:
    for name in LOGS:
        if not _wanted("functions", name):
            continue
        _in_turn(inputs(name, "small"))  # Imports and compiles here what the forked processes need.
        costs = {}
        for size in SIZES:
            inputs(name, size).log  # noqa: B018 (Writing it is no part of any job.)
            with ProcessPoolExecutor(1, get_context("fork")) as process:
                costs[size] = process.submit(_in_turn, inputs(name, size)).result()
        for job in costs["usual"]:
            yield job, name, {size: own[job] for size, own in costs.items()}


def _in_turn(inputs: Inputs) -> dict[str, Cost]:
    """The peak of memory is the whole process's, with what the earlier functions returned."""
    done, costs = {"inputs": inputs, "out": Path(mkdtemp(dir=inputs.folder))}, {}
    for job, function in (ANALYSING if inputs.name == OWN else PLANNING | ANALYSING).items():
        Path("/proc/self/clear_refs").write_text("5")  # Forgets the last peak.
        start = time.process_time()
        done[job] = function(done)
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        costs[job] = Cost(time.process_time() - start, int(peak) / 1e3)
    return costs
