"""Running independent jobs on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[int, int], None] | None

MOST_THREADS = 8
"""Each holds a batch in memory, and beyond this many they mostly wait for the interpreter."""


def each(work: Callable[[Job], Result], jobs: Sequence[Job], progress: Progress = None) -> list[Result]:
    """The jobs' results, in order. Threads suffice, because NumPy and the compiled loops release the lock."""
    from joblib import cpu_count  # slow to import

    results = []
    with ThreadPoolExecutor(min(cpu_count(), MOST_THREADS)) as threads:
        for result in threads.map(work, jobs):
            results.append(result)
            if progress:
                progress(len(results), len(jobs))
    return results
