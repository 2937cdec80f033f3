"""Who changed their strategy within the session, when, and from what to what."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...modelling.arrays import Floats, Ints, in_shares, row_codes, starts_of, sums
from ...modelling.behaviour import NONCOMPENSATORY
from ...modelling.mixture.families import NOISE_LEVELS
from ...modelling.switches import Chain, Choices

if TYPE_CHECKING:
    from ..estimation.sample import Sample

VARIANTS = 192
"""The estimate's variants are thinned to about this many, each at all its levels of noise."""
USUAL_SHARE = 0.25
"""A fit without switches takes switchers for something in between, and may learn that nobody is what they were before
or after. So this share of the population is as the estimate's prior has it."""
TRIALS_AT_A_TIME = 8_000
"""This bounds the memory. The hazards are learned from one such share of a condition's people."""
PATTERNS_AT_A_TIME = 256
SWITCHER = 0.5
MARGIN, RIVAL = 0.1, 0.5
"""Near a border is a `best_cue` this close to the line, and a weight of at least this share of the largest."""


@dataclass(frozen=True)
class Strategies:
    """A condition's candidates, thinned and sorted by strategy."""

    names: np.ndarray
    bounds: Ints
    shares: Floats
    """Of all people."""
    level: Ints
    variant: Ints
    best_cue: Floats

    @staticmethod
    def of(sample: "Sample", group: int) -> "Strategies":
        candidates, population = sample.fit.candidates, sample.fit.population
        usual = np.outer(*sample.fit.priors(group)).ravel()[candidates.kind]
        usual /= np.bincount(candidates.kind)[candidates.kind]
        usual /= usual.sum()
        shares = (1 - USUAL_SHARE) * population.prior(candidates, group).sum(axis=0) + USUAL_SHARE * usual
        guesses = candidates.rule == "random"
        described = _described(sample, group)
        names = np.unique(described[:, ~guesses & (shares > 0)])

        levels, variants, weights = [], [], []
        for name in names:
            variant, weight = _thinned(shares * (described == name).mean(axis=0) * ~guesses, len(names))
            noise = (1 - USUAL_SHARE) * population.noise[group][:, variant] + USUAL_SHARE / NOISE_LEVELS
            level, place = np.indices(noise.shape).reshape(2, -1)
            # Guessing is the utmost noise of every strategy, so that to start or stop it is no switch.
            guess = np.flatnonzero(guesses)[:1]
            levels.append(np.append(level, np.zeros_like(guess)))
            variants.append(np.append(variant[place], guess))
            weights.append(np.append(noise * weight, np.full(len(guess), weight.sum() * (shares @ guesses))))
        weight, variant = np.concatenate(weights), np.concatenate(variants)
        bounds = np.cumsum([0, *map(len, weights)])
        best_cue = sample.traits[group].get("best_cue", np.zeros(len(shares)))
        level = np.concatenate(levels)
        return Strategies(
            names, bounds, weight / weight.sum(), level, variant, best_cue[variant].astype(float)
        )

    def learn(self, choices: Choices) -> Chain:
        """The hazards, and the strategies' shares at the start, that these `choices` show."""
        usual = np.add.reduceat(self.shares, self.bounds[:-1])
        return Chain.learn(self.bounds, self.shares / usual.repeat(np.diff(self.bounds)), usual, choices)

    def choices(self, sample: "Sample", trials: Ints) -> Choices:
        """Of these `trials`, which are sorted by unit."""
        evidence, candidates = sample.evidence, sample.fit.candidates
        patterns, pattern = np.unique(evidence.pattern[trials], return_inverse=True)
        parts = np.split(patterns, range(PATTERNS_AT_A_TIME, len(patterns), PATTERNS_AT_A_TIME))
        variants, place = np.unique(self.variant, return_inverse=True)
        chances = np.concatenate(
            [candidates.predict(part, variants).chances[..., self.level, place] for part in parts]
        )
        return Choices(
            np.ascontiguousarray(chances.reshape(-1, len(self.variant))),
            pattern * candidates.options + evidence.choice[trials],
            np.append(starts_of(evidence.unit[trials]), len(trials)),
        )


def _described(sample: "Sample", group: int) -> np.ndarray:
    """The strategies that each variant belongs to, of shape (description, variant).

    A strategy is a mechanism where values are missing, and what choices can show of the weights. A variant near a
    border belongs to both sides, so that a small step over it is no switch.
    """
    candidates, traits = sample.fit.candidates, sample.traits[group]
    parts = [[candidates.mechanism, _nearest(candidates.mechanism, traits)]] if sample.infers[group] else []
    if not candidates.situations:
        parts.append([candidates.rule])
    elif "best_cue" in traits:
        lines = NONCOMPENSATORY - MARGIN, NONCOMPENSATORY + MARGIN
        parts.append(
            [np.where(traits["best_cue"] > line, "noncompensatory", "compensatory") for line in lines]
        )
    elif all(environment.preferences for environment, _ in candidates.situations):
        weights = np.nan_to_num([own for name, own in traits.items() if re.fullmatch(r"weight_\d+", name)])
        cues = np.array([f"cue_{number}" for number in range(1, len(weights) + 1)])
        rivals = weights >= RIVAL * weights.max(axis=0)
        parts.append(list(np.where(rivals, cues[:, None], cues[weights.argmax(axis=0)])))
    if not parts:
        return np.full((1, candidates.shape[1]), "")
    return np.array([["+".join(words) for words in zip(*each, strict=True)] for each in product(*parts)])


def _nearest(mechanism: np.ndarray, traits: dict[str, Floats]) -> np.ndarray:
    """Each variant's `mechanism`, with `between` replaced by the nearest other one on the square."""
    if "beside_plus" not in traits:
        return mechanism
    place, between = traits["beside_plus"] + 1j * traits["beside_minus"], mechanism == "between"
    # Each mechanism's variants share one place, so the first stands for them.
    named = np.flatnonzero(~between & ~np.isnan(place))
    named = named[row_codes(place[named])[1]]
    nearest = named[np.abs(place[:, None] - place[named]).argmin(axis=1)]
    return np.where(between, mechanism[nearest], mechanism)


def _thinned(shares: Floats, strategies: int) -> tuple[Ints, Floats]:
    """Some of one strategy's variants, by systematic sampling, and the shares that they stand for."""
    total = shares.sum()
    count = int(np.ceil(VARIANTS * (total + 1 / strategies) / 2))
    drawn = np.searchsorted(shares.cumsum(), (np.arange(count) + 0.5) / count * total)
    variant, times = np.unique(drawn, return_counts=True)
    return variant, times * total / count


def shares_of(sample: "Sample", group: int) -> list[Ints]:
    """A condition's trials, for every so-manyth person at a time, by unit and in their order."""
    unit = sample.evidence.unit
    trials = np.flatnonzero(sample.fit.group[unit] == group)
    return [trials[rows] for rows in in_shares(pd.factorize(unit[trials], sort=True)[0], TRIALS_AT_A_TIME)]


class Switches:
    """The model of `modelling.switches` on an estimate's candidates, with hazards learned in each condition."""

    def __init__(self, sample: "Sample") -> None:
        self._sample, evidence = sample, sample.evidence
        self._probability = np.full(len(evidence.units), np.nan)
        self._switch, self._best_cue = np.full((2, len(evidence.unit)), np.nan)
        self._strategy, self._before, self._after = np.full((3, len(evidence.unit)), "", object)
        for group in range(len(sample.conditions)):
            self._follow(group)

    def _follow(self, group: int) -> None:
        sample, chain = self._sample, None
        strategies = Strategies.of(sample, group)
        if len(strategies.names) < 2 or not sample.evidence.cells.uses_choice:
            return
        names = strategies.names.astype(object)  # Else each trial would get strings of its own.
        for trials in shares_of(sample, group):
            choices = strategies.choices(sample, trials)
            chain = chain or strategies.learn(choices)
            course = chain.course(choices, strategies.best_cue)
            units = sample.evidence.unit[trials[choices.people[:-1]]]
            self._probability[units] = chain.switched(choices, course)
            switches = course.switches.reshape(len(trials), -1)
            self._switch[trials] = switches.sum(axis=1)
            self._strategy[trials] = names[course.strategy.argmax(axis=1)]
            before, after = np.divmod(switches.argmax(axis=1), len(names))
            self._before[trials], self._after[trials] = names[before], names[after]
            if "best_cue" in sample.traits[group]:
                self._best_cue[trials] = course.trait

    @property
    def course(self) -> pd.DataFrame:
        """One row a trial, in the order of the estimate's `trials`. It is large, so its texts are categorical."""
        evidence = self._sample.evidence
        codes, names = pd.factorize(self._strategy, sort=True)
        return (
            self._sample.cases.astype("category")
            .iloc[evidence.unit]
            .reset_index(drop=True)
            .assign(
                step=pd.Series(evidence.unit).groupby(evidence.unit).cumcount() + 1,
                trial=evidence.position.astype(int),
                best_cue=self._best_cue,
                strategy=pd.Categorical.from_codes(codes, pd.Index(names)),
                switch=self._switch,
            )
        )

    @cached_property
    def people(self) -> pd.DataFrame:
        """One row a participant and condition. Only a switcher has a trial and two halves."""
        evidence, course = self._sample.evidence, self.course
        unit, switcher = evidence.unit, self._probability > SWITCHER
        at = course["switch"].fillna(0).groupby(unit).idxmax().to_numpy()
        counts = course.groupby([unit, "strategy"]).size().sort_values(kind="stable").reset_index(level=1)
        usual = counts["strategy"].groupby(level=0).last().to_numpy(object)
        table = self._sample.cases.assign(
            probability=self._probability,
            trial=pd.Series(course["trial"].to_numpy()[at], dtype="Int64").where(switcher),
            before=np.where(switcher, self._before[at], usual),
            after=np.where(switcher, self._after[at], usual),
        )
        best, later = self._sample.conflicts, np.arange(len(unit)) >= at[unit]
        for half, trials in ("before", ~later), ("after", later):
            table[f"best_cue_{half}"] = course["best_cue"].where(trials).groupby(unit).mean().where(switcher)
            for name, counted in ("conflicts", best >= 0), ("followed_best_cue", best == evidence.choice):
                count = pd.Series(sums(unit, counted & trials), dtype="Int64")
                table[f"{name}_{half}"] = count.where(switcher)
        return table

    @cached_property
    def hazards(self) -> pd.DataFrame:
        """One row a condition: the expected switches for each trial, and how many of its people are switchers."""
        group, conditions = self._sample.fit.group, self._sample.conditions
        unit = self._sample.evidence.unit
        later = pd.Series(self._switch).where(pd.Series(unit).duplicated())
        return pd.DataFrame(
            {
                "condition": conditions,
                "hazard": later.groupby(group[unit]).mean(),
                "switchers": sums(group, self._probability > SWITCHER).astype(int),
                "people": np.bincount(group),
            }
        )
