"""Δ-inference and regression in the simulated environments, and the two fine-tuning studies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...modelling.arrays import Floats
from ...modelling.delta import DeltaInference, NormalEnvironment, Regression, Samples, paper_environments
from ...modelling.delta.environments import properties
from ...modelling.delta.inference import GRIDS
from ...modelling.delta.pairs import PairCounts
from ...modelling.errors import ModelError
from ..work import Progress, each
from .description import shape

SAMPLE_SIZES = (20, 100, 2000)
OBJECTS = 200_000
MOST_OBJECTS = 100_000_000
LARGEST_SAMPLE = 100_000
OBJECTS_AT_ONCE = 50_000
FIXED_DELTA = 0.5
MEASURES = ["fitting", "prediction", "cues_searched"]


@dataclass(frozen=True)
class SimulatedTournament:
    """Accuracies are proportions; `environment` is a number that all tables share."""

    environments: pd.DataFrame
    """environment, correlation_i, partial_i, redundancy, dispersion, predictability, sign_flips."""
    models_by_environment: pd.DataFrame
    """sample_size, environment, model, fitting, prediction, cues_searched."""
    curves: pd.DataFrame
    """sample_size, environment, delta, fitting, prediction, cues_searched."""
    peaks: pd.DataFrame
    """sample_size, environment, peak_delta (the samples' mean), and single_peaked_…, dip_…, flat_… of both curves."""
    objects: int
    seed: int

    @property
    def models(self) -> pd.DataFrame:
        """Table 5: the means over environments."""
        groups = self.models_by_environment.groupby(["sample_size", "model"], sort=False)
        return groups[MEASURES].mean().reset_index()

    @property
    def curve(self) -> pd.DataFrame:
        """Figure 5: the means over environments."""
        return self.curves.groupby(["sample_size", "delta"], sort=False)[MEASURES].mean().reset_index()


def _model() -> DeltaInference:
    # The cues are drawn in population z units and known to be positive: only their order is learned.
    return DeltaInference("peak", "raw", directions="positive", grid=GRIDS["z"])


def _halves(
    environment: NormalEnvironment, size: int, objects: int, *seed: int
) -> Iterator[tuple[Samples, Samples]]:
    """Batches of training and test halves. Objects are independent, so each half is simply drawn."""
    rng = np.random.Generator(np.random.SFC64([*seed, size]))
    samples, batch = objects // size, max(OBJECTS_AT_ONCE * 2 // size, 1)
    for start in range(0, samples, batch):
        count = min(batch, samples - start)
        yield environment.draw(count, size // 2, rng), environment.draw(count, size - size // 2, rng)


def _check(objects: int, sizes: Sequence[int]) -> None:
    if not sizes or not all(4 <= size <= LARGEST_SAMPLE for size in sizes):
        raise ModelError(f"Sample sizes must lie between 4 and {LARGEST_SAMPLE:,}.")
    if not max(sizes) <= objects <= MOST_OBJECTS:
        raise ModelError(
            f"The number of objects must lie between the largest sample size, {max(sizes):,}, and {MOST_OBJECTS:,}."
        )


def simulate(
    objects: int = OBJECTS,
    sample_sizes: Sequence[int] = SAMPLE_SIZES,
    environments: Sequence[NormalEnvironment] | None = None,
    seed: int = 0,
    progress: Progress = None,
) -> SimulatedTournament:
    """Draw `objects` in each environment for each sample size; fit on half of each sample and predict the rest.

    The environments are by default the paper's 746.
    """
    sizes = sorted(set(sample_sizes))
    _check(objects, sizes)
    chosen = paper_environments() if environments is None else list(environments)
    if not chosen or any(min(environment.correlations, default=-1) < 0 for environment in chosen):
        raise ModelError("Give environments whose cues all correlate positively with the criterion.")
    jobs = [(size, number) for number in range(1, len(chosen) + 1) for size in sizes]

    def run(job: tuple[int, int]) -> Floats:
        size, number = job
        batches = _halves(chosen[number - 1], size, objects, seed, number)
        return np.asarray(sum(_totals(*halves) for halves in batches) / (objects // size))

    means = np.array(each(run, jobs, progress))
    deltas = GRIDS["z"]
    by_delta = means[:, : len(deltas), :3]
    rows = {
        "regression": -1,
        "delta_peak": -2,
        f"delta_{FIXED_DELTA}": deltas.index(FIXED_DELTA),
        "delta_zero": 0,
    }
    peaks = [
        {
            "sample_size": size,
            "environment": number,
            "peak_delta": own[rows["delta_peak"], 3],
            **shape(*curve.T[:2]),
        }
        for (size, number), own, curve in zip(jobs, means, by_delta, strict=True)
    ]
    return SimulatedTournament(
        pd.DataFrame([{"environment": i + 1, **properties(own.matrix)} for i, own in enumerate(chosen)]),
        _long(jobs, "model", list(rows), means[:, list(rows.values()), :3]),
        _long(jobs, "delta", deltas, by_delta),
        pd.DataFrame(peaks),
        objects,
        seed,
    )


def _totals(train: Samples, test: Samples) -> Floats:
    """Fitting, prediction, cues searched and Δ, summed over samples: for each Δ, Peak Δ and regression."""
    model = _model()
    rule, deltas = model.search(train), model.deltas
    fitted, predicted = rule.count(train, deltas[:, None]), rule.count(test, deltas[:, None])
    peaks = fitted.peak
    linear = Regression().learn(train)
    cues = train.cues.shape[1]

    def totals(fitting: PairCounts, prediction: PairCounts) -> Floats:
        # No ties occur, so all samples have equally many pairs and their counts can be pooled.
        fitting, prediction = fitting.pooled(), prediction.pooled()
        steps = prediction.counts.shape[2]
        searched = cues - prediction.decision_rate[0] @ np.arange(steps)[::-1]
        return np.column_stack([fitting.accuracy[0], prediction.accuracy[0], searched])

    rows = [
        totals(fitted, predicted),
        totals(fitted.at(peaks), predicted.at(peaks)),
        totals(linear.count(train), linear.count(test)),
    ]
    summed_deltas = [*deltas * len(peaks), deltas[peaks].sum(), np.nan]
    return np.column_stack([np.vstack(rows) * len(peaks), summed_deltas])


def _long(jobs: list[tuple[int, int]], key: str, labels: Sequence[object], values: Floats) -> pd.DataFrame:
    keys = [(*job, label) for job in jobs for label in labels]
    index = pd.DataFrame(keys, columns=["sample_size", "environment", key])
    table = index.join(pd.DataFrame(values.reshape(-1, len(MEASURES)), columns=MEASURES))
    return table.sort_values("sample_size", kind="stable", ignore_index=True)


def fine_tuning(objects: int = OBJECTS, seed: int = 0, progress: Progress = None) -> pd.DataFrame:
    """Do one Δ for each cue and Δ-adjustment pay? Prediction at N = 2,000 in ten environments.

    They are those whose predictability is nearest to .05, .15, … .95. One row an environment: its number and
    predictability; delta_peak, delta_per_cue, delta_peak_adjusted; and for each fixed Δ, delta_X and
    delta_X_adjusted.
    """
    size = SAMPLE_SIZES[-1]
    _check(objects, [size])
    environments = paper_environments()
    predictability = np.array([properties(own.matrix)["predictability"] for own in environments])
    numbers = [int(np.abs(predictability - (step + 0.5) / 10).round(8).argmin()) + 1 for step in range(10)]
    model, adjusted = _model(), replace(_model(), adjust=True)
    learning = {
        "delta_peak": model,
        "delta_per_cue": replace(model, delta="per_cue"),
        "delta_peak_adjusted": adjusted,
    }
    names = [*learning, *(f"delta_{delta:g}{end}" for end in ("", "_adjusted") for delta in model.deltas)]

    def run(number: int) -> Floats:
        batches = []
        for train, test in _halves(environments[number - 1], size, objects, seed, number):
            counts = [own.learn(train).count(test) for own in learning.values()]
            counts += [own.curve_counts(train, test) for own in (model, adjusted)]
            batches.append(np.hstack([counted.accuracy for counted in counts]))
        return np.asarray(np.vstack(batches).mean(axis=0))

    chosen = pd.DataFrame({"environment": numbers, "predictability": predictability[np.array(numbers) - 1]})
    return chosen.join(pd.DataFrame(each(run, numbers, progress), columns=names))
