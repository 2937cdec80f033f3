"""Δ-inference against its rivals in real environments, all on the same splits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from ...data.environments import RealEnvironment
from ...modelling.arrays import Floats
from ...modelling.delta import DeltaInference, GeMM, PairModel
from ...modelling.delta.gemm import MOST_CUES, MOST_PAIRS
from ...modelling.delta.inference import GRIDS
from ...modelling.delta.samples import ratio
from ...modelling.errors import ModelError
from ..work import Progress, each
from .description import as_array, describe, shape
from .differences import differences
from .models import MODELS, model_named
from .simulation import MEASURES
from .splits import Scores, Splits

SPLITS = 500
FEWEST_SPLITS = 3
MOST_SPLITS = 100_000
WORK = 55e9
"""What the default number of splits may cost for one environment and training size, in the units of `Splits.work`."""
PATIENCE = 10
"""Work of this many times as much is done only on request."""
RELIABLE = 0.6
"""A model counts where it gives an estimate in at least three splits of five (Appendix D)."""
MINIMAL = "minimal"


@dataclass(frozen=True)
class Plan:
    """How to compare."""

    train: float | str | Sequence[float | str] = 0.5
    """One or more training sizes: a share; 1 to fit the whole sample once; or "minimal", the least for GeMM."""
    splits: int | None = None
    """By default 500, or fewer where a table is so large that they would take more than about a minute."""
    models: Sequence[str] | Mapping[str, PairModel] = MODELS
    """Names, or models of your own by name."""
    units: str = "range"
    """Of Δ: "range" or "z"."""
    seed: int = 0

    def __post_init__(self) -> None:
        for size in self.sizes or ["nothing"]:
            if size != MINIMAL and not (isinstance(size, float) and 0 < size <= 1):
                raise ModelError(
                    f"A training size is a share above 0 and up to 1, or {MINIMAL!r}, not {size}."
                )
        if self.splits is not None and not 1 <= self.splits <= MOST_SPLITS:
            raise ModelError(f"The number of splits must lie between 1 and {MOST_SPLITS:,}.")
        if self.units not in GRIDS:
            raise ModelError(f"Δ is measured in {' or '.join(GRIDS)} units, not {self.units!r}.")
        if not self.named_models:
            raise ModelError("Name at least one model.")

    @property
    def sizes(self) -> list[float | str]:
        sizes = [self.train] if isinstance(self.train, int | float | str) else self.train
        return list(dict.fromkeys(size if isinstance(size, str) else float(size) for size in sizes))

    @property
    def named_models(self) -> Mapping[str, PairModel]:
        if isinstance(self.models, Mapping):
            return self.models
        return {name: model_named(name, self.units) for name in self.models}


@dataclass(frozen=True)
class Tournament:
    """Accuracies are proportions, averaged over splits. Every table but the first two has a column `train`."""

    environments: pd.DataFrame
    """As from `describe`."""
    columns: pd.DataFrame
    """environment, column, role, note, missing: what became of each column."""
    models_by_environment: pd.DataFrame
    """environment, model, fitting, prediction, cues_searched, estimated (the share of splits with an estimate)."""
    curves: pd.DataFrame
    """environment, delta, fitting, prediction, cues_searched."""
    peaks: pd.DataFrame
    """environment, training_objects, splits, peak_delta (their mean), single_peaked_…, dip_…, flat_… of both curves."""
    differences_by_environment: pd.DataFrame
    """environment, model, reference, difference in prediction, low, high (95%), n (splits)."""
    notes: list[str]
    plan: Plan

    @property
    def models(self) -> pd.DataFrame:
        """The means over environments; empty for a model that lacks one, as its mean would not compare."""
        groups = self.models_by_environment.groupby(["train", "model"], sort=False)
        means = groups[MEASURES].mean(skipna=False)
        return means.assign(environments=groups["fitting"].count()).reset_index()

    @property
    def curve(self) -> pd.DataFrame:
        return self.curves.groupby(["train", "delta"], sort=False)[MEASURES].mean(skipna=False).reset_index()

    @property
    def differences(self) -> pd.DataFrame:
        """For one environment, over its splits; for several, over the n in which both models count."""
        if len(self.environments) == 1:
            return self.differences_by_environment.drop(columns="environment")
        names, parts = list(self.plan.named_models), []
        for size, own in self.models_by_environment.groupby("train", sort=False):
            accuracies = own["prediction"].to_numpy().reshape(-1, len(names))
            parts.append(_labelled(differences(accuracies, names), train=size))
        return pd.concat(parts, ignore_index=True).dropna(subset="difference")


def compare(
    environments: RealEnvironment | Sequence[RealEnvironment],
    plan: Plan | None = None,
    progress: Progress = None,
) -> Tournament:
    """Fit each model on a random part of each environment's objects and predict the rest, many times over."""
    chosen = [environments] if isinstance(environments, RealEnvironment) else list(environments)
    plan = plan or Plan()
    if not chosen or len({environment.name for environment in chosen}) < len(chosen):
        raise ModelError("Give one or more environments, each with a name of its own.")
    models = plan.named_models
    conditions = [(size, own.name, _splits(own, size, plan)) for size in plan.sizes for own in chosen]
    batches = [splits.batches(models) for *_, splits in conditions]
    jobs = [batch for own in batches for batch in own]
    done = iter(each(lambda batch: batch.run(models, plan.units), jobs, progress))
    tables, notes = [], []
    for (size, name, splits), own in zip(conditions, batches, strict=True):
        outcomes = Scores(*map(np.concatenate, zip(*islice(done, len(own)), strict=True)))
        found = _tables(outcomes, splits, plan)
        tables.append([_labelled(table, train=size, environment=name) for table in found])
        notes += [f"{name}, training size {size}: {note}" for note in _notes(outcomes, splits, size, plan)]
    by_model, curves, peaks, gaps = (
        pd.concat(parts, ignore_index=True) for parts in zip(*tables, strict=True)
    )
    columns = pd.concat([_labelled(own.columns, environment=own.name) for own in chosen], ignore_index=True)
    gaps = gaps.dropna(subset="difference", ignore_index=True)
    notes += _missing_estimates(by_model)
    return Tournament(describe(chosen), columns, by_model, curves, peaks, gaps, notes, plan)


def _splits(environment: RealEnvironment, size: float | str, plan: Plan) -> Splits:
    values = as_array(environment)
    objects = values.shape[1]

    def at(share: float) -> Splits:
        if share == 1:
            return Splits(values, objects, range(1), plan.seed)
        splits = Splits(values, min(max(_rounded(share * objects), 2), objects - 2), range(0), plan.seed)
        affordable = WORK / splits.work(plan.named_models)
        if plan.splits is None and affordable < FEWEST_SPLITS / PATIENCE:
            raise ModelError(
                f"{environment.name} is so large that even {FEWEST_SPLITS} splits would take long. "
                "Choose fewer --cues or --models, or set --splits to run it as it is."
            )
        return replace(splits, numbers=range(plan.splits or min(max(int(affordable), FEWEST_SPLITS), SPLITS)))

    if not isinstance(size, str):
        return at(size)
    gemm = GeMM()
    for tenths in range(1, 10):
        splits = at(tenths / 10)
        estimated = each(
            lambda batch: gemm.learn(batch.samples()[0]).estimated, splits.batches({"gemm": gemm})
        )
        if np.concatenate(estimated).mean() >= RELIABLE:
            break
    return splits


def _rounded(objects: float) -> int:
    return int(objects + 0.5)


def _mean(values: Floats) -> Floats:
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0), np.nan)


def _estimated(outcomes: Scores) -> Floats:
    """For each model, the share of splits with an estimate among those with a pair to learn from."""
    learnable = np.isfinite(outcomes.curve[:, :1, 0]).sum(axis=0)
    return ratio(np.isfinite(outcomes.models[..., 0]).sum(axis=0), learnable)


def _tables(outcomes: Scores, splits: Splits, plan: Plan) -> list[pd.DataFrame]:
    names, estimated, curve = list(plan.named_models), _estimated(outcomes), _mean(outcomes.curve)
    scores = np.where(estimated[:, None] >= RELIABLE, outcomes.models, np.nan)
    peak = {"training_objects": splits.training, "splits": len(splits.numbers)}
    return [
        _labelled(pd.DataFrame(_mean(scores), columns=MEASURES), model=names).assign(estimated=estimated),
        _labelled(pd.DataFrame(curve, columns=MEASURES), delta=DeltaInference(units=plan.units).deltas),
        pd.DataFrame([peak | {"peak_delta": outcomes.peaks.mean()} | shape(*curve.T[:2])]),
        differences(scores[..., 1], names, (splits.objects - splits.training) / splits.training),
    ]


def _notes(outcomes: Scores, splits: Splits, size: float | str, plan: Plan) -> list[str]:
    """What was scaled down or could not be done."""
    notes, count, whole = [], len(splits.numbers), splits.training == splits.objects
    if not isinstance(size, str) and splits.training != _rounded(size * splits.objects):
        notes.append(
            f"{splits.training:,} of {splits.objects:,} objects were for training, as each part needs a pair."
        )
    if plan.splits is None and count < SPLITS and not whole:
        notes.append(
            f"scaled down from {SPLITS} splits to {count}, because the table is large; each is scored on all "
            "its pairs. Set the number with --splits."
        )
    with_gemm = any(isinstance(model, GeMM) for model in plan.named_models.values())
    if with_gemm and splits.cues > MOST_CUES:
        notes.append(f"GeMM takes at most {MOST_CUES} cues.")
    elif with_gemm and splits.training * (splits.training - 1) // 2 > MOST_PAIRS:
        notes.append(f"GeMM sought its weights on {MOST_PAIRS:,} random pairs, and was scored on all.")
    if tied := int(np.isnan(outcomes.curve[:, 0, : 1 if whole else 2]).any(axis=1).sum()):
        notes.append(
            f"in {tied} of {count} splits all objects of one part were tied on the criterion; it has no score."
        )
    return notes


def _missing_estimates(by_model: pd.DataFrame) -> Iterator[str]:
    short = by_model[by_model["estimated"] < 1]
    groups = short.groupby(["train", "model", short["estimated"] >= RELIABLE], sort=False)
    for (size, model, reliable), own in groups:
        result = "is averaged over its estimates" if reliable else "has too few estimates to report"
        shares = own["environment"] + " " + (100 * own["estimated"]).astype(int).astype(str) + "%"
        yield f"Training size {size}: {model} {result}. Splits with an estimate: {', '.join(shares)}."


def _labelled(table: pd.DataFrame, **labels: object) -> pd.DataFrame:
    """The table with further columns in front."""
    return pd.DataFrame(labels | dict(table.items()))
