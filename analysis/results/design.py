"""The facts of a study's design, read once from its trials and, for cuelab's own records, from its study file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...data import Log, numbered
from ...data.trials import take_rows, with_defaults
from ...modelling import GradedEnvironment
from ...modelling.arrays import Ints
from ...stimuli import Study, environments
from ...stimuli.plans import cell_trials, counterbalancing
from ...stimuli.sections.keys import in_language
from ...stimuli.situations import distinct_trials
from ..group.conditions import confound, describe_conditions, factors, labels, pattern_codes

RESPONSES = ("rt", "confidence", "search")


@dataclass(frozen=True, repr=False, eq=False)
class DesignFacts:
    """Each fact is worked out when it is first asked for."""

    _trials: pd.DataFrame
    phases: Sequence[str] = ("test",)
    """Those that are analysed."""
    study: Study | None = None
    texts: Mapping[str, str] = field(default_factory=dict)
    languages: Sequence[str] = ()
    online: frozenset[bool] = frozenset()
    """Whether sessions ran in a browser: yes, no, or both."""
    cue_scales: Mapping[int, Sequence[float]] = field(default_factory=dict)
    reversed_cues: Sequence[int] = ()
    """What the reader was told of another lab's cues, by their numbers."""
    classified: pd.DataFrame | None = None
    """The answered ones of the analysed trials, if they are at hand. Mostly they are all, which saves a copy."""

    @staticmethod
    def of(log: Log, phases: Sequence[str] = ("test",)) -> "DesignFacts":
        """Logs that pool studies, mix records with other files or regroup them are described from their trials."""
        trials = with_defaults(log.trials)
        plain = DesignFacts(
            trials,
            phases,
            cue_scales=log.asked.get("cue_scales", {}),
            reversed_cues=log.asked.get("lower_is_better", ()),
        )
        names = set(trials.reindex(columns=["study"])["study"].unique())
        # One study may have run in several languages, both in the lab and online, and with other completion codes.
        studies = {Study.model_validate(run["study"] | {"online": {}}) for run in log.studies}
        if len(studies) != 1 or names != {study.name for study in studies}:
            return plain
        study = studies.pop()
        if not set(trials["condition"].unique()) <= {condition.name for condition in study.conditions}:
            return plain
        texts = {run["language"]: run["texts"] for run in log.studies}
        return replace(
            plain,
            study=study,
            texts=texts.get("en", log.studies[0]["texts"]),
            languages=tuple(texts),
            online=frozenset(run["online"] for run in log.studies),
        )

    @staticmethod
    def planned(study: Study, texts: Mapping[str, str] | None = None) -> "DesignFacts":
        """As if one participant had been run in each group of conditions."""
        cells = {frozenset(cell.conditions): cell for cell in counterbalancing(study)}.values()
        sessions = [cell_trials(study, cell).assign(participant=str(i)) for i, cell in enumerate(cells)]
        trials = with_defaults(pd.concat(sessions, ignore_index=True))
        phase = "test" if (trials["phase"] == "test").any() else "learning"
        return DesignFacts(trials, (phase,), study, texts or {})

    @cached_property
    def _targets(self) -> pd.DataFrame:
        """The trials of the analysed phases, without fillers."""
        wanted = self._trials["phase"].isin(self.phases)
        if "role" in self._trials:
            wanted &= ~self._trials["role"].isin(["filler"]) | (self._trials["phase"] != "test")
        if self.classified is not None and len(self.classified) == wanted.sum():
            return self.classified
        return self._trials if wanted.all() else take_rows(self._trials, np.flatnonzero(wanted))

    # Who saw what.

    @cached_property
    def sources(self) -> "pd.Series[str]":
        """For each participant: person, pilot, robot or simulated."""
        return self._targets.groupby("participant")["source"].first()

    @property
    def simulated(self) -> bool:
        return bool(self.sources.isin(["simulated", "robot"]).all())

    @cached_property
    def names(self) -> list[str]:
        """Of the studies that the trials name."""
        return list(self._targets.reindex(columns=["study"])["study"].dropna().unique())

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """See `group.describe_conditions`. Those with the same rates are in the study's order, where it is known."""
        table = describe_conditions(self._targets)
        if self.study:
            order = [condition.name for condition in self.study.conditions if condition.name in table.index]
        else:
            order = list(self._targets["condition"].unique() if self.simulated else table.index)
        return table.loc[order].sort_values("rate_contrast", kind="stable")

    @cached_property
    def labels(self) -> dict[str, str]:
        return labels(self.conditions)

    @cached_property
    def levels(self) -> dict[str, dict[str, str]]:
        """For each factor's column, its levels' labels: in the study's order, and only those that occur."""
        stated = {
            f"factor_{factor.name}": {level.name: level.label or level.name for level in factor.levels}
            for factor in (self.study.factors if self.study else ())
        }
        levels = {}
        for column in sorted(factors(self.conditions), key=lambda column: [*stated, column].index(column)):
            found, known = list(self.conditions[column].unique()), stated.get(column, {})
            levels[column] = {each: known.get(each, str(each)) for each in [*known, *found] if each in found}
        return levels

    @cached_property
    def level_labels(self) -> dict[str, str]:
        """The labels of all conditions and of all factors' levels."""
        return {level: label for own in self.levels.values() for level, label in own.items()} | self.labels

    def in_order(self, levels: Iterable[str]) -> list[str]:
        """Conditions, or the levels of a factor, as the design lists them. Others keep their order."""
        places = {level: place for place, level in enumerate(self.level_labels)}
        return sorted(levels, key=lambda level: places.get(level, len(places)))

    def cue_name(self, cue: int) -> str:
        """As participants knew the cue with this index, if it had one name for all; else as in: cue 1."""
        settings = map(self.study.setting, self.labels) if self.study else ()
        names = {tuple(in_language(name, "en") for name in each.cues.names) for each in settings}
        if len(names) == 1 and cue < len(own := names.pop()):
            return f"“{own[cue]}”"
        return f"cue {cue + 1}"

    @cached_property
    def assignment(self) -> dict[str, str]:
        """For `condition` and each factor: between, within or partly within participants, as the data show it.

        A few who had only one level, such as those who left early, make no group.
        """
        columns = ["condition", *self.levels]
        found = {}
        for column, had in self._targets.groupby("participant")[columns].nunique().items():
            if had.max() == 1:
                found[str(column)] = "between"
            else:
                everyone = had.median() == self._targets[column].nunique()
                found[str(column)] = "within" if everyone else "partly within"
        return found

    @cached_property
    def lengths(self) -> "pd.Series[int]":
        """By condition and participant, the number of trials in the analysed phases, without fillers."""
        return self._targets.groupby(["condition", "participant"]).size()

    @cached_property
    def phase_lengths(self) -> "pd.Series[int]":
        """By phase and participant, the number of all trials."""
        return self._trials.groupby(["phase", "participant"], sort=False).size()

    @property
    def participants(self) -> int:
        """With any trial, analysed or not."""
        return self.phase_lengths.index.get_level_values("participant").nunique()

    @cached_property
    def has_fillers(self) -> bool:
        return len(self._targets) < self._trials["phase"].isin(self.phases).sum()

    @cached_property
    def recorded(self) -> list[str]:
        """Those of `RESPONSES` that any trial holds."""
        held = self._trials.filter(RESPONSES)
        return [str(name) for name, values in held.items() if (values.dropna() != "").any()]

    @cached_property
    def prepared_times(self) -> bool:
        """Whether the log's times came ready for classification."""
        return bool(self._targets.reindex(columns=["rt_prepared"]).eq(1).all(axis=None))

    # What a trial showed.

    @property
    def has_cues(self) -> bool:
        return bool(numbered(self._trials, "a"))

    @cached_property
    def shapes(self) -> pd.DataFrame:
        """How many `trials` of each condition had so many `options`, `cues` and `missing` values.

        `graded` marks ratings, and `preferences` trials without a right answer.
        """
        columns = ["options", "cues", "missing", "graded", "preferences"]
        examples, codes = distinct_trials(self._targets)
        found = np.zeros((len(examples), len(columns)), int)
        for environment, rows, cues in environments(examples) if self.has_cues else ():
            graded = isinstance(environment, GradedEnvironment)
            found[rows] = cues.shape[2], cues.shape[1], 0, graded, getattr(environment, "preferences", False)
            found[rows, 2] = np.isnan(cues).sum(axis=(1, 2))
        shapes = pd.DataFrame(found, columns=columns).assign(
            condition=examples["condition"].array, trials=np.bincount(codes)
        )
        return shapes.groupby([*columns, "condition"], as_index=False, sort=False).sum()

    @property
    def graded(self) -> bool:
        return bool(self.shapes["graded"].any())

    @property
    def preferences(self) -> bool:
        return bool(self.shapes["preferences"].any())

    @property
    def incomplete(self) -> set[str]:
        """The conditions in which a value was missing."""
        return set(self.shapes.loc[self.shapes["missing"] > 0, "condition"])

    @cached_property
    def limited(self) -> set[str]:
        """The conditions in which only so many cells could be opened."""
        limits = self._targets.reindex(columns=["condition", "opening_limit"]).dropna()
        return set(limits["condition"])

    @cached_property
    def validities(self) -> pd.DataFrame:
        """One row for each set of validities in each condition: `condition`, `v1`…"""
        return self._targets[["condition", *numbered(self._targets, "v")]].drop_duplicates()

    @property
    def best_cue(self) -> int:
        """The index of the most valid cue; without validities, of the first."""
        means = self.validities.drop(columns="condition").astype(float).mean().fillna(0)
        return int(means.argmax()) if len(means) else 0

    @cached_property
    def scale(self) -> tuple[float, float] | None:
        """The ends of the ratings' scale, where the trials state one."""
        ends = self._targets.reindex(columns=["scale_low", "scale_high"]).dropna()
        return (ends["scale_low"].min(), ends["scale_high"].max()) if len(ends) else None

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """The first trial of each pattern in each condition. `pattern` numbers them, whatever the options' order."""
        codes: Ints = pattern_codes(self._targets)
        first = ~self._targets[["condition"]].assign(pattern=codes).duplicated().to_numpy()
        return self._targets[first].assign(pattern=codes[first])

    @property
    def same_patterns(self) -> bool:
        """Whether all conditions showed the same."""
        return len(self.patterns) == len(self.conditions) * self.patterns["pattern"].nunique()

    @cached_property
    def confound(self) -> str:
        """See `group.confound`."""
        return confound(self.patterns)
