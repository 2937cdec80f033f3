"""Δ-inference: pair counting against plain NumPy, the models, and the largest jobs."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from cuelab.analysis.delta import MODELS, Plan, compare, describe, exact, fine_tuning, simulate
from cuelab.analysis.delta.simulation import OBJECTS, SAMPLE_SIZES
from cuelab.data.environments import Columns, read_environments, real_environment
from cuelab.modelling.delta import DeltaInference, GeMM, NormalEnvironment, Regression, paper_environments
from cuelab.modelling.delta.pairs import count_pairs, count_pairs_plainly

from .published import DATA
from .timing import Figure, command, cost, seconds

PUBLISHED = DATA.parent
PLAIN = "plain NumPy, once for each Δ"
DELTAS = DeltaInference(units="z").deltas[None, :, None]
THREE_CUES = NormalEnvironment((0.6, 0.5, 0.4), 0.3)


def run() -> Iterator[Figure]:
    compare(real_environment(_table(300), "y"), Plan(splits=2))  # compiles or loads every loop
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _simulation(folder)
        yield from _functions(folder)
        if PUBLISHED.is_dir():
            yield from _published(folder)


def _table(objects: int) -> pd.DataFrame:
    values = (
        NormalEnvironment((0.7, 0.6, 0.5, 0.4, 0.3, 0.2), 0.3)
        .draw(1, objects, np.random.default_rng(0))
        .values
    )
    return pd.DataFrame(values[0].T, columns=list("yabcdef")).round(2)


def _once(*arguments: object, folder: Path) -> float:
    return seconds(lambda: command("delta", *arguments, folder=folder), 1)


def _simulation(folder: Path) -> Iterator[Figure]:
    baseline = 0.0
    for size in SAMPLE_SIZES:
        halves = THREE_CUES.draw(4000 // size, size // 2, np.random.default_rng(0))
        fast, plain = (
            seconds(partial(count, halves.cues, halves.criterion, DELTAS)) / len(halves.cues)
            for count in (count_pairs, count_pairs_plainly)
        )
        yield Figure(
            f"count_pairs, {size // 2:,} objects, 3 cues, 16 Δ", fast * 1e3, "ms", plain * 1e3, PLAIN
        )
        # The baseline only counts: it is not charged for drawing, fitting, regression or the report.
        baseline += plain * 2 * (OBJECTS // size) * len(paper_environments())
    full = _once("simulate", folder=folder)
    yield Figure(
        "delta simulate, in full", full, "s", baseline, f"{PLAIN}, scaled up", "300× faster; aim 1,000×"
    )
    for objects in (2000, 20_000):
        time = seconds(partial(simulate, objects), 1)
        yield Figure(
            f"simulate, {objects:,} objects", time, "s", baseline * objects / OBJECTS, f"{PLAIN}, scaled up"
        )
    for objects in (2000, 20_000):
        yield Figure(f"fine_tuning, {objects:,} objects", seconds(partial(fine_tuning, objects), 1))


def _functions(folder: Path) -> Iterator[Figure]:
    yield Figure("exact, the paper's three environments", seconds(exact))
    yield Figure("exact, three cues", seconds(lambda: exact([THREE_CUES])))
    for objects in (30, 300, 3000):
        table, path = _table(objects), folder / f"{objects}.csv"
        table.to_csv(path, index=False)
        cues, criterion, size = table.drop(columns="y"), table["y"], f"{objects:,} objects, 6 cues"
        reading = seconds(partial(read_environments, path, Columns("y")))
        yield Figure(
            f"read_environments, {size}", reading, "s", seconds(partial(pd.read_csv, path)), "read_csv"
        )
        environment = real_environment(table, "y")
        yield Figure(f"describe, {size}", seconds(partial(describe, environment)))
        some = (cues.to_numpy().T[None], criterion.to_numpy()[None], DELTAS[:, :6])
        plain = 51 / 6 * seconds(partial(count_pairs_plainly, *some), 1)
        peak = seconds(partial(DeltaInference("peak").fit, cues, criterion))
        yield Figure(f"Peak Δ fit, {size}", peak, "s", plain, f"{PLAIN}, scaled up")
        for model in (Regression(), GeMM()):
            yield Figure(f"{type(model).__name__} fit, {size}", seconds(partial(model.fit, cues, criterion)))


def _published(folder: Path) -> Iterator[Figure]:
    """The R packages' times were measured once on the development machine, and not in this run."""
    (cities,) = read_environments(PUBLISHED / "environments" / "german_city_population.csv")
    two = seconds(lambda: compare(cities, Plan(models=["take_the_best", "regression"])))
    yield Figure(
        "500 splits of the German cities, two models", two, "s", 13.3, "heuristica, recorded", "50× faster"
    )
    others = Plan(models=[name for name in MODELS if "gemm" not in name])
    yield Figure("The same with all 14 models but GeMM", seconds(lambda: compare(cities, others)))
    (cities,) = read_environments(PUBLISHED / "untidy" / "city_population.csv", Columns("Population"))
    fit = seconds(lambda: GeMM().fit(cities.cues, cities.criterion))
    yield Figure("A GeMM fit to the German cities", fit, "s", 5.0, "gemmR, recorded", "50× faster")
    diamonds = ["compare", PUBLISHED / "untidy" / "diamonds.csv", "--criterion", "price"]
    yield Figure(
        "delta compare, 53,940 diamonds, defaults", _once(*diamonds, folder=folder), goal="about a minute"
    )
    time, memory = cost("delta", *diamonds, "--train", "1", "--models", "delta_peak", folder=folder)
    yield Figure("The whole Δ curve on all 1.45 billion pairs of diamonds", time)
    yield Figure("Its peak memory", memory, "MB", goal="within 2 GB")
