"""The counts of plain choices that stand beside the findings.

Each count begins with one option a trial, or −1 for a trial that does not bear on the question. It then asks how often
that option was chosen.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...data.trials import cue_array, option_counts, option_indices
from ...modelling import Environment, GradedEnvironment, model_set
from ...modelling.arrays import Bools, Floats, Ints, highest, row_codes
from ...modelling.lexicographic import eliminate
from ...modelling.mechanisms import Between, Mechanism, neutral, positive
from ...stimuli.situations import SHOWN, environments
from ..classification.names import CASE
from ..estimation import Estimate
from ..process.looks import NEVER, Looks

Situations = Iterable[tuple[Environment, Ints, Floats]]
Names = str | pd.Series
"""One mechanism for everyone, or one for each row of `people`."""


@dataclass(frozen=True, repr=False, eq=False)
class Counts:
    estimate: Estimate
    people: pd.DataFrame
    """See `Results.people`."""

    @cached_property
    def case(self) -> Ints:
        """Each trial's row of `people`."""
        cases = pd.MultiIndex.from_frame(self.people[CASE])
        return cases.get_indexer(pd.MultiIndex.from_frame(self.estimate.trials[CASE]))

    @cached_property
    def _chosen(self) -> Ints:
        return option_indices(self.estimate.trials["choice"])

    def followed(self, option: Ints) -> "pd.Series[float]":
        """For each trial: 1 if the option was chosen, 0 if not, and NaN if there is none."""
        return pd.Series(np.where(option < 0, np.nan, option == self._chosen))

    def by_person(self, option: Ints) -> pd.DataFrame:
        """For each row of `people`: its `condition`, the `trials` with such an option, and how many `followed` it."""
        counts = self.followed(option).groupby(self.case).agg(trials="count", followed="sum")
        return self.people[["condition"]].join(counts.astype(int))

    def patterns(self, option: Ints, as_seen: bool) -> pd.DataFrame:
        """The same for each `case`, a row of `people`, and each `pattern`.

        A pattern is spelt cue by cue with that option first, as in `+/− ?/+`; `as_seen`, closed cells are missing.
        """
        rows = np.flatnonzero(option >= 0)
        if not len(rows):
            return pd.DataFrame(columns=["case", "pattern", "trials", "followed"])
        shown = self.estimate.seen_trials if as_seen else self.estimate.trials
        trials = shown.filter(regex=f"^({SHOWN})$").iloc[rows]
        cues, offered = cue_array(trials), option_counts(trials)
        order = np.argsort(np.arange(cues.shape[2]) != option[rows, None], axis=1, kind="stable")
        cues = np.take_along_axis(cues, order[:, None], axis=2)
        evidence = self.estimate.evidence
        used = evidence.repertoire.pattern_shapes[evidence.pattern[rows], 0]
        code, first = row_codes(*cues.reshape(len(rows), -1).T, offered, used)
        binary = bool((np.isnan(cues) | (np.abs(cues) == 1)).all())
        spelt = np.array([_spelt(cues[each, : used[each], : offered[each]], binary) for each in first])
        groups = self.followed(option)[rows].groupby([self.case[rows], spelt[code]], sort=False)
        return groups.agg(trials="count", followed="sum").rename_axis(["case", "pattern"]).reset_index()

    @cached_property
    def conflicts(self) -> Ints:
        """The best cue's option, where the other cues together outvote it."""
        counted = self.people["conflicts"].to_numpy()[self.case] > 0
        return np.where(counted, option_indices(self.estimate.conflicts), -1)

    @cached_property
    def dominant(self) -> Ints:
        """For those without a strategy: the only option that is best on every cue whose values are all shown."""
        option, lacking = np.full(len(self.case), -1), (self.people["status"] != "described").to_numpy()
        for _, rows, cues in self._whole:
            theirs = lacking[self.case[rows]]
            best = highest(np.nan_to_num(cues[theirs])) | np.isnan(cues[theirs]).any(axis=2, keepdims=True)
            option[rows[theirs]] = _sole(np.asarray(best.all(axis=1)))
        return option

    @property
    def _whole(self) -> Situations:
        """Not kept, because every trial's cues take much room."""
        return self.estimate.evidence.environments()

    @cached_property
    def _opened(self) -> Situations:
        return list(environments(self.estimate.seen_trials))

    @cached_property
    def cues(self) -> list[Ints]:
        """For each cue, the option that is better on it than all others; none where one of its values is missing."""
        count = max((cues.shape[1] for _, cues in self.estimate.evidence.repertoire.situations), default=0)
        favoured = np.full((count, len(self.case)), -1, np.int8)
        for _, rows, cues in self._whole:
            best = _sole(highest(np.nan_to_num(cues)))
            favoured[: cues.shape[1], rows] = np.where(np.isnan(cues).any(axis=2), -1, best).T
        return list(favoured)

    @cached_property
    def attracted(self) -> "pd.Series[float]":
        """Like `followed`, for each trial's first opening at which one option led: was that option's cell opened?

        An option leads by the sum of its open values, weighted by validity − .5.
        """
        trials, hits = self.estimate.trials, np.full(len(self.case), np.nan)
        shape = cue_array(trials).shape[1:]
        look, in_view = (
            Looks.of(trials, "search", *shape).first_look,
            Looks.of(trials, "in_view", *shape).listed,
        )
        values = np.full(look.shape, np.nan)
        for environment, rows, cues in self._whole:
            weighted = np.nan_to_num(cues) * (np.array(environment.validities)[:, None] - 0.5)
            values[rows, : cues.shape[1], : cues.shape[2]] = weighted
        offered = ~np.isnan(values[:, 0])
        for step in np.unique(look[look != NEVER]):
            sums = np.nansum(values * (in_view | (look < step)), axis=1)
            leader = _sole(highest(np.where(offered, sums, -np.inf)))
            opened = _sole(((look == step) & ~in_view).any(axis=1))
            counted = np.isnan(hits) & (leader >= 0) & (opened >= 0)
            hits[counted] = (opened == leader)[counted]
        return pd.Series(hits)

    def mechanisms(self, first: Names, second: Names) -> Ints:
        """The option to which the first mechanism leads, where the second leads to another.

        A person's values are combined by their own weights, or cue by cue if they use TTB or Δ-inference.
        """
        return _where_they_differ(self._taken(first, self._deltas), self._taken(second, self._deltas))

    @cached_property
    def own(self) -> Ints:
        """The option to which a person's most probable mechanism and rule lead, with their estimated weights."""
        return self._taken(self.people["inference"], self._deltas)

    @cached_property
    def threshold(self) -> Ints:
        """For users of Δ-inference: the option that their Δ takes, where TTB takes another."""
        return _where_they_differ(self.own, self._taken(self.people["inference"], 0 * self._deltas))

    def at_threshold(self, delta: float) -> Ints:
        """For everyone: the option that Δ-inference takes with this Δ, where TTB takes another."""
        own, count = self.people["inference"], len(self.people)
        return _where_they_differ(self._taken(own, np.full(count, delta)), self._taken(own, np.zeros(count)))

    def halves(self, switchers: pd.DataFrame) -> pd.DataFrame:
        """What `shows` each one's change, and its `trials` and how many `followed` it, `_before` and `_after`.

        That is the best cue if they changed how compensatory they are, or else their new mechanism or favourite cue.
        """
        old, new = (switchers[half].astype(str).str.split("+") for half in ("before", "after"))
        shows = new.str[-1].where(old.str[-1] != new.str[-1], new.str[0])
        shows = shows.replace(["compensatory", "noncompensatory"], "best_cue").reindex(self.people.index)
        options = {"best_cue": self.conflicts} | {f"cue_{i + 1}": each for i, each in enumerate(self.cues)}
        option = self.mechanisms(shows.mask(shows.isin(list(options))), old.str[0].reindex(self.people.index))
        for name, each in options.items():
            option = np.where((shows == name).to_numpy()[self.case], each, option)
        at = switchers["trial"].astype(float).reindex(self.people.index).to_numpy()
        later = self.estimate.evidence.position >= at[self.case]
        counts = [
            self.by_person(np.where(trials, option, -1))[["trials", "followed"]].add_suffix(half)
            for half, trials in (("_before", ~later), ("_after", later))
        ]
        return pd.concat([shows.rename("shows"), *counts], axis=1)

    @cached_property
    def _deltas(self) -> Floats:
        """Each person's threshold; NaN for those who weigh the cues."""
        rule, delta = self.people["integration"], self.people.reindex(columns=["delta"])["delta"]
        return np.select([rule == "ttb", rule == "delta"], [0, delta], np.nan)

    def _taken(self, mechanisms: Names, deltas: Floats) -> Ints:
        """The option that each trial's person takes with this mechanism; none for a tie, or without a strategy."""
        code, names = pd.factorize(pd.Series(mechanisms, self.people.index))
        code[self.people["status"] != "described"] = -1
        weights = self.people.reindex(columns=[f"weight_{i + 1}" for i in range(len(self.cues))]).to_numpy(
            float
        )
        taken = np.full(len(self.case), -1)
        on_board = self.estimate.seen_trials is not self.estimate.trials
        for environment, rows, cues in self._opened if on_board else self._whole:
            for number, name in enumerate(names):
                here = code[self.case[rows]] == number
                case = self.case[rows[here]]
                if len(case) and (filled := self._filled(name, cues[here], environment, case)) is not None:
                    taken[rows[here]] = _choice(filled, environment, weights[case], deltas[case])
        return taken

    def _filled(self, name: str, cues: Floats, environment: Environment, case: Ints) -> Floats | None:
        if not np.isnan(cues).any():
            return cues
        if name != "between":
            return self._named[name](cues, environment) if name in self._named else None
        # A place on the square is a weighted sum of two of its corners, and of its centre.
        plus, minus = self.people[["beside_plus", "beside_minus"]].to_numpy()[case].T[..., None, None]
        centre = neutral(cues, environment)
        level, slope = (corner(cues, environment) - centre for corner in (positive, Between(1, -1)))
        return np.asarray(centre + (plus + minus) / 2 * level + (plus - minus) / 2 * slope)

    @cached_property
    def _named(self) -> dict[str, Mechanism]:
        models = [*model_set(()), *model_set(self.estimate.settings.models)]
        places = [Between(1, 0), Between(-1, 0), Between(0, 1), Between(0, -1)]
        return (
            {"neutral": neutral}
            | {each.name: each for each in places}
            | {model.inference: model.mechanism for model in models}
        )


def _choice(cues: Floats, environment: Environment, weights: Floats, deltas: Floats) -> Ints:
    """By each trial's weights, or where it has a Δ, by Δ-inference."""
    best = highest(np.einsum("tco,tc->to", cues, np.nan_to_num(weights[:, : cues.shape[1]])))
    if (searches := ~np.isnan(deltas)).any():
        values = cues[searches] if isinstance(environment, GradedEnvironment) else np.sign(cues[searches])
        ordered = values[:, environment.search_order]
        best[searches] = eliminate(ordered, environment.search_validities, deltas[searches]).best
    return _sole(best)


def _spelt(pattern: Floats, binary: bool) -> str:
    def symbol(value: float) -> str:
        if np.isnan(value):
            return "?"
        return ("+" if value > 0 else "−") if binary else f"{value:g}"

    return " ".join("/".join(map(symbol, cue)) for cue in pattern)


def _sole(best: Bools) -> Ints:
    return np.where(best.sum(axis=-1) == 1, best.argmax(axis=-1), -1)


def _where_they_differ(first: Ints, second: Ints) -> Ints:
    return np.where((second >= 0) & (first != second), first, -1)
