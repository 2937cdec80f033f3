"""Every command and public function on small, usual and tenfold inputs. It needs Linux.

Each cell is one run's processor time and peak memory. A tenfold cell adds its ratio to the usual one: above 10, the job
grows faster than its input. ONLY=<regular expression> picks rows by job and input, as in ONLY="design.*five".
The functions of one input run together: ONLY="functions.*board".
"""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ..published import DATA
from ..timing import Cost, amount, cost
from .inputs import FIRST, OWN, SIZES, Inputs
from .jobs import ANALYSING, COMMANDS, LOGS, PLANNING

HEADER = ("Job", "Input", FIRST, *SIZES)
Source = Callable[[str, str], Inputs]


def run() -> Iterator[list[str]]:
    with TemporaryDirectory() as scratch:
        inputs = cache(lambda name, size: Inputs(name, *SIZES[size], Path(scratch)))
        yield from _commands(inputs, scratch)
        yield from _functions(inputs)


def _wanted(*names: str) -> bool:
    return bool(re.search(os.environ.get("ONLY", ""), " ".join(names)))


def _row(job: str, name: str, costs: Mapping[str, Cost]) -> list[str]:
    cells = dict.fromkeys(HEADER[2:], "")
    for size, (seconds, megabytes) in costs.items():
        cells[size] = f"{amount(seconds, 's')}, {megabytes:,.0f} MB"
        if "×" in size and "usual" in costs:
            cells[size] += f" ({seconds / costs['usual'].seconds:.1f}×)"
    return [f"`{job}`", name, *cells.values()]


def _commands(inputs: Source, scratch: str) -> Iterator[list[str]]:
    def fresh(line: str, name: str, size: str) -> Cost:
        given = inputs(name, "usual" if size == FIRST else size)
        words = [word.format(given, published=DATA) for word in line.split()]
        env = {"NUMBA_CACHE_DIR": mkdtemp(dir=scratch)} if size == FIRST else {}
        return cost(*words, folder=Path(mkdtemp(dir=scratch)), env=env)

    for line, studies in COMMANDS.items():
        job = "cuelab " + re.sub(r" \{.*", "", line)
        for name, sizes in studies.items():
            if _wanted(job, name) and ("{published}" not in line or DATA.is_dir()):
                yield _row(job, name, {size: fresh(line, name, size) for size in sizes})


def _functions(inputs: Source) -> Iterator[list[str]]:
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
            yield _row(job, name, {size: own[job] for size, own in costs.items()})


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
