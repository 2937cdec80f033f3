"""`classify`, and the tables of a classification."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...modelling import combine
from ...modelling.arrays import Bools, Floats, row_codes
from ...modelling.fitting.comparison import Comparison, weigh
from ...modelling.fitting.likelihood import chance_error_rate
from ...modelling.fitting.repertoire import Strategy
from .crossvalidation import cross_validate
from .evidence import Evidence, gather
from .misfit import misfit
from .names import CASE, UNIDENTIFIED, common_mechanism, labels, tied_rules
from .responses import response_table
from .settings import Settings

FEW_TRIALS = 10
SLIDER_END_SHARE = 0.8
WIDEST_IDENTIFIED = 0.25
"""Equally good values of Δ that span more of the scale than this give no point estimate."""
DELTA_COLUMNS = [
    *("participant", "condition", "inference", "delta", "delta_low", "delta_high", "likelihood_low"),
    *("likelihood_high", "error_rate", "log_likelihood", "bic", "bic_difference", "note"),
]


def classify(
    trials: pd.DataFrame,
    settings: Settings | None = None,
    predictions: pd.DataFrame | None = None,
    progress: Callable[[int, int], None] | None = None,
    by_id: bool = False,
) -> "Classification":
    """Classify each participant in each condition by MM-ML (Jekel et al. 2014, Appendix C).

    `trials` is a trial table. Logs without cue columns need `predictions`, as `read_predictions` gives them.
    Participants keep the table's order, or come `by_id`, as in the estimate.

    >>> from cuelab.analysis import simulate
    >>> from cuelab.stimuli import load_study
    >>> classify(simulate(load_study("jekel2014-exp2"), 2, "negative+wadd").trials).table["inference"].tolist()
    ['negative', 'negative']
    """
    settings = settings or Settings()
    if isinstance(trials, pd.DataFrame) and "rt_prepared" in trials and trials["rt_prepared"].fillna(0).all():
        settings = settings.with_times_as_they_are()
    evidence = gather(trials, settings, predictions, by_id)
    settings = replace(settings, phases=settings.phases_of(trials))
    comparison = Comparison(evidence.cells, evidence.repertoire, settings.bic_n, progress)
    return Classification(settings, predictions, evidence, comparison)


@dataclass(frozen=True, repr=False, eq=False)
class Classification:
    """Each table is made when it is first asked for; docs/columns.md describes their columns."""

    settings: Settings
    predictions: pd.DataFrame | None
    evidence: Evidence
    _comparison: Comparison

    def under(self, settings: Settings) -> "Classification":
        """The same trials and models again, with the measures, times, BIC, misfit test and cut-off of `settings`."""
        evidence = self.evidence.measured(settings)
        return Classification(
            settings,
            self.predictions,
            evidence,
            Comparison(evidence.cells, evidence.repertoire, settings.bic_n),
        )

    @property
    def trials(self) -> pd.DataFrame:
        """The trials that were classified."""
        return self.evidence.trials

    @property
    def measures(self) -> tuple[str, ...]:
        """Those that were used for anyone."""
        return self.evidence.cells.used

    @property
    def notes(self) -> list[str]:
        """What was done to the data, in sentences."""
        notes = list(self.evidence.notes)
        if self.predictions is None and not self.evidence.units["incomplete"].any():
            notes.append("No cue value is missing, so the inference mechanism is unidentified.")
        if not self.evidence.cells.repeats_a_type.any():
            notes.append("No type of trial repeats, so there is no misfit test and no saturated model.")
        return notes

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a participant and condition."""
        comparison, cells, units = self._comparison, self.evidence.cells, self.evidence.units
        models = labels(comparison.repertoire)
        group, first = row_codes(*comparison.best)
        winners = pd.DataFrame([_summary(models[best]) for best in comparison.best.T[first]]).iloc[group]
        error_rate = comparison.of_best([fit["error_rate"] for fit in comparison.fits])
        has_error_rate = np.isnan(comparison.best_predicted.chances(0)[cells.starts, 0])
        tested = cells.uses_choice & ~self._saturated & has_error_rate
        cutoff = self.settings.cutoff * chance_error_rate(cells, comparison.best_predicted) / 0.5
        g_squared, p = np.where(tested, misfit(cells, comparison.best_predicted, self.settings), np.nan)
        _, posterior, twins = self._weights
        used = {"choice": np.full(len(units), cells.uses_choice)}
        used |= {name: measure.unit_count > 0 for name, measure in cells.measures.items()}
        at_end, given = self._confidence_at_end()
        flags = {
            f"There are under {FEW_TRIALS} trials, too few to rely on.": cells.unit_trials < FEW_TRIALS,
            "Time is constant, or all winsorised, and was left out.": units["constant_time"].to_numpy(),
            "Confidence is constant and was left out.": given & ~used.get("confidence", given),
            "Confidence is mostly at one end of the slider.": at_end > SLIDER_END_SHARE,
            "No misfit test: no type repeats, or there are too few types.": tested & np.isnan(p),
        }
        return units[CASE].assign(
            inference=np.where(units["incomplete"], winners["inference"], UNIDENTIFIED),
            integration=winners["integration"].to_numpy(),
            best_models=winners["best_models"].to_numpy(),
            best_rules=winners["best_rules"].to_numpy(),
            status=np.where(error_rate > cutoff, "unclassified", "classified"),
            error_rate=error_rate,
            bic=comparison.bic.min(axis=0),
            posterior=np.minimum(comparison.of_best(posterior * twins), 1),
            misfit_g2=g_squared,
            misfit_p=p,
            trials=cells.unit_trials.astype(int),
            measures=_joined(used, "|"),
            clipped_share=units["clipped_share"],
            confidence_at_end=at_end,
            note=_joined(flags, " "),
        )

    @property
    def _saturated(self) -> Bools:
        """For whom the saturated model is the best."""
        saturated = np.array([each.saturated for each in self._comparison.repertoire.strategies])
        return saturated.take(self._comparison.first_best)

    @cached_property
    def _weights(self) -> tuple[Floats, Floats, Floats]:
        return weigh(-self._comparison.bic / 2, self._comparison.twins)

    def _confidence_at_end(self) -> tuple[Floats, Bools]:
        """Each unit's share of trials at the slider's more used end, and who gave any confidence."""
        confidence = self.trials.reindex(columns=["confidence"])["confidence"].astype(float)
        # Other labs use other scales, whose ends only a larger sample can be trusted to reach.
        ends = (confidence.min(), confidence.max()) if len(self.evidence.units) >= 10 else (-100, 100)
        at_end = pd.DataFrame({side: confidence == end for side, end in enumerate(ends)}, dtype=float)
        shares = at_end.where(confidence.notna()).groupby(self.evidence.unit).mean().max(axis=1).to_numpy()
        return shares, ~np.isnan(shares)

    @property
    def fits(self) -> pd.DataFrame:
        """One row a participant, condition and model. It is large and quickly made, so it is not kept."""
        fits = self._comparison.fits
        leading = ["log_likelihood", "parameters", "bic"]
        names = dict.fromkeys([*leading, *(name for fit in fits for name in fit)])
        blank = np.full(len(self.evidence.units), np.nan)
        columns = {name: np.array([fit.get(name, blank) for fit in fits]) for name in names}
        columns |= {"prior": self._weights[0], "posterior": self._weights[1]}
        table = self.evidence.units[CASE].merge(labels(self._comparison.repertoire), how="cross")
        table = table.assign(**{name: values.T.ravel() for name, values in columns.items()})
        return table.astype({"parameters": int}).assign(
            same_as=table["model"].array[self._comparison.twins.T.ravel()]
        )

    @cached_property
    def best(self) -> pd.DataFrame:
        """One row a participant, condition and model with the best BIC: model, inference, integration."""
        unit, model = np.nonzero(self._comparison.best.T)
        parts = self.evidence.units[CASE].iloc[unit], labels(self._comparison.repertoire).iloc[model]
        return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)

    @cached_property
    def responses(self) -> pd.DataFrame:
        """Observed means for each type beside the best model's. A is as in the type's first trial in the table."""
        comparison, cells = self._comparison, self.evidence.cells
        predicted = comparison.best_predicted
        error_rate = np.nan_to_num(comparison.of_best([fit["error_rate"] for fit in comparison.fits]))
        stated, fitted = (
            predicted.chances(0),
            replace(predicted, probability=None).chances(error_rate[cells.unit]),
        )
        chance = np.where(np.isnan(stated), fitted, stated)
        chance = np.where(self._saturated[cells.unit, None], cells.chosen / cells.trials[:, None], chance)
        further = {}
        for name, measure in cells.measures.items():
            slope = np.nan_to_num(comparison.of_best([fit[f"{name}_r"] for fit in comparison.fits]))
            further[name] = measure.unit_mean[cells.unit] + slope[cells.unit] * getattr(predicted, name)
        return response_table(self.evidence, chance, further)

    @cached_property
    def delta_fits(self) -> pd.DataFrame:
        """Δ-inference with each inference mechanism: one row a participant, condition and mechanism."""
        comparison, units = self._comparison, self.evidence.units
        if not comparison.repertoire.searches:
            return pd.DataFrame(columns=DELTA_COLUMNS)
        of_paper = labels(comparison.repertoire)["model"].isin([model.name for model in combine()])
        best = comparison.bic[of_paper].min(axis=0)
        tables = []
        for inference, cues in comparison.repertoire.searches.items():
            found, fit = comparison.delta(cues), comparison.fit(Strategy("", inference, "delta", cues))
            note = np.select(
                [
                    ~units["graded"].to_numpy(),
                    np.all(np.equal(found.plausible, found.searched), axis=0),
                    found.best[1] - found.best[0] > WIDEST_IDENTIFIED,
                ],
                [
                    "Binary cues give only an interval for Δ; with a discrimination rate above .5 "
                    "they cannot favour Δ-inference over the 20 models.",
                    "Δ is not identified: these responses rule out no value.",
                    "Δ is not identified: these trials leave a wide range of values equally good.",
                ],
                "",
            )
            table = units.assign(
                inference=inference, delta=np.where(note == "", found.delta, np.nan), note=note, **fit
            )
            table["delta_low"], table["delta_high"] = np.round(found.best, 9)
            table["likelihood_low"], table["likelihood_high"] = np.round(found.plausible, 9)
            tables.append(
                table.assign(bic_difference=fit["bic"] - best, delta=table["delta"].round(9))[DELTA_COLUMNS]
            )
        return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)

    @cached_property
    def delta_profiles(self) -> pd.DataFrame:
        """The log likelihood on each step of Δ, which runs from `delta` up to `delta_high`."""
        units = self.evidence.units[CASE]
        tables = []
        for inference, cues in self._comparison.repertoire.searches.items():
            steps = self._comparison.delta(cues).steps
            columns = {"delta": steps.low, "delta_high": steps.high, "log_likelihood": steps.values[0]}
            tables.append(units.iloc[steps.unit].assign(inference=inference, **columns))
        if not tables:
            return pd.DataFrame(columns=[*units, "inference", "delta", "delta_high", "log_likelihood"])
        return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)

    @cached_property
    def cross_validation(self) -> pd.DataFrame:
        """One row a participant, condition and rule: the share of held-out choices that the rule predicts."""
        accuracies = cross_validate(self.evidence.cells, self._comparison.repertoire)
        rules = pd.DataFrame({"integration": list(accuracies)})
        table = self.evidence.units[CASE].merge(rules, how="cross")
        return table.assign(accuracy=np.array(list(accuracies.values())).T.ravel())


def _summary(best: pd.DataFrame) -> dict[str, str]:
    rule = best["integration"].iloc[0] if best["integration"].nunique() == 1 else UNIDENTIFIED
    return {
        "inference": common_mechanism(best),
        "integration": rule,
        "best_models": "|".join(best["model"]),
        "best_rules": tied_rules(best["integration"]),
    }


def _joined(flags: dict[str, Bools], separator: str) -> np.ndarray:
    """For each unit, the keys that are true of it."""
    group, first = row_codes(*flags.values())
    texts = [separator.join(text for text, flag in flags.items() if flag[unit]) for unit in first]
    return np.array(texts, object)[group]
