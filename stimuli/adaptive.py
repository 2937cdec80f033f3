"""Adaptive trials: each next pattern is the one whose choice is expected to tell most about the participant."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ..data.trials import OPTIONS
from ..modelling import MECHANISMS, Environment, GradedEnvironment, Model, ModelError, Noise, People
from ..modelling.arrays import MOST_OPTIONS, ROUNDING, Floats, Ints, row_codes, starts_of
from ..modelling.graded import graded
from ..modelling.mechanisms import neutral
from ..modelling.rules import DELTA, pcs, random, ttb, wadd
from .patterns import MOST_CANDIDATES, Scales, candidates, distinct

QUESTIONS = ("mechanism", "rule", "delta")
GRADED_PEOPLE = 60
ERROR_RATES = (0.04, 0.15, 0.3)
DELTAS = (np.arange(50) + 0.5) / 100
"""One for each hundredth of the scale, as the estimator has them."""
DELTA_REACH = 2
"""Δ counts as found within this many steps of `DELTAS`."""
SHORTLIST = 200
LEAST_WEIGHT = 1e-90
"""Keeps products of weights from underflowing."""
BATCH = 64
"""Participants whose next patterns are worked out together, so that the arrays stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Candidate people, each of whom stands for one answer to the question, and the patterns to choose from."""

    environment: Environment
    about: str
    people: list[People]
    order: Ints
    """Sorts the candidates by answer. The arrays below are in this order."""
    starts: Ints
    """Each answer's first candidate."""
    prior: Floats
    patterns: Floats
    chances: Floats
    """Of shape (candidate, pattern, option)."""

    @cached_property
    def table(self) -> Floats:
        """`chances` as a matrix with a row for each candidate, without the last option's, which follow."""
        return self.chances[..., :-1].swapaxes(1, 2).reshape(len(self.chances), -1).copy()

    @cached_property
    def likelihoods(self) -> Floats:
        """`chances` in the shape (pattern, option, candidate), with a last option of ones for no choice."""
        return np.pad(self.chances.transpose(1, 2, 0), ((0, 0), (0, 1), (0, 0)), constant_values=1).copy()

    def chances_on(self, cues: Floats) -> Floats:
        return _chances(self.people, cues, self.environment)[self.order]

    def place_of(self, cues: Floats) -> Ints:
        """Where these patterns, in any order of their options, stand among `patterns`; −1 if nowhere."""
        codes = distinct(np.concatenate([self.patterns, cues]), self.environment)[1][len(self.patterns) :]
        return np.where(codes < len(self.patterns), codes, -1)


@lru_cache(maxsize=32)
def hypotheses(environment: Environment, missing: int, scale: Scales | None, about: str) -> Hypotheses:
    """For patterns of this `environment` and `scale` with so many `missing` values. All its sessions share them."""
    if about not in QUESTIONS:
        raise ModelError(f"Adaptive trials are about one of {', '.join(QUESTIONS)}, not {about!r}.")
    if isinstance(environment, GradedEnvironment) != (scale is not None):
        raise ModelError("Graded cues need a scale, and binary cues have none.")
    if about == "mechanism" and not missing:
        raise ModelError("Only missing values can show an inference mechanism.")
    if about == "delta" and scale is None:
        raise ModelError("Only ratings can show Δ.")
    rng = np.random.default_rng(0)
    people, weights = zip(*_candidate_people(environment, missing, about, rng), strict=True)
    answers = row_codes(np.concatenate([_answers(each, about) for each in people]))[0]
    order = np.argsort(answers, kind="stable")
    prior = np.concatenate(
        [np.full(each.count, w / each.count) for each, w in zip(people, weights, strict=True)]
    )
    # Memory grows with patterns × options, and the patterns come in random order.
    cues = candidates(environment, missing, scale, rng)[: 2 * MOST_CANDIDATES // environment.options]
    chances = _chances(people, cues, environment)[order]
    kept = _shortlist(chances, answers[order], about, rng)
    return Hypotheses(
        environment,
        about,
        list(people),
        order,
        starts_of(answers[order]),
        prior[order] / prior.sum(),
        cues[kept],
        chances[:, kept],
    )


def _chances(crowd: Sequence[People], cues: Floats, environment: Environment) -> Floats:
    """Of shape (person, pattern, option). People who differ only in their error rate share one prediction."""
    users = {people.model: people for people in crowd}
    predictions = {model: people.predict(cues, environment) for model, people in users.items()}
    return np.vstack([predictions[people.model].chances(people.noise.error_rate) for people in crowd])


def _candidate_people(
    environment: Environment, missing: int, about: str, rng: np.random.Generator
) -> list[tuple[People, float]]:
    """Groups of people with their prior weights: as much for graded people as for those with one error rate."""
    values = {each.name: each.draw(rng, GRADED_PEOPLE) for each in graded.parameters}
    deltas = DELTAS if about == "delta" else DELTAS[4::5]
    rules, ratings = (ttb, wadd, pcs), isinstance(environment, GradedEnvironment)
    share = 1 / (len(rules) + ratings) / len(ERROR_RATES)
    groups = []
    for mechanism in (*MECHANISMS, neutral) if missing else MECHANISMS[:1]:
        for noise in map(Noise, ERROR_RATES):
            if ratings:
                users = People(Model(mechanism, DELTA), len(deltas), {"delta": deltas}, noise)
                groups.append((users, 2 / len(ERROR_RATES) if about == "delta" else share))
            groups += [(People(Model(mechanism, rule), noise=noise), share) for rule in rules]
        groups.append((People(Model(mechanism, graded), GRADED_PEOPLE, values), 1))
        groups.append((People(Model(mechanism, random)), 0.05))
    if missing:
        groups.append((People.between([environment], GRADED_PEOPLE, rng), 1))
    return groups


def _answers(people: People, about: str) -> np.ndarray:
    if about == "delta":
        # Take-the-best is Δ = 0, and all who do not search cue by cue give one answer, which comes last.
        return people.values.get(
            "delta", np.full(people.count, DELTAS[0] if people.model.integration == "ttb" else -1)
        )
    return np.full(people.count, people.model.inference if about == "mechanism" else people.model.integration)


def _shortlist(chances: Floats, answers: Ints, about: str, rng: np.random.Generator) -> Ints:
    """The patterns that best set apart a few candidates of one answer from a few of another, in many such draws."""
    count, draws = answers[-1] + 1, 3 * SHORTLIST
    first = rng.integers(count, size=draws)
    second = (first + rng.integers(1, min(count, 6) if about == "delta" else count, draws)) % count
    contrasts = np.zeros((draws, len(answers)))
    for sign, answer in (1, first), (-1, second):
        members = np.searchsorted(answers, answer) + rng.integers(
            np.bincount(answers)[answer], size=(4, draws)
        )
        np.add.at(contrasts, (np.arange(draws), members), sign)
    apart, best = np.zeros((draws, chances.shape[1])), []
    for option in np.moveaxis(chances, -1, 0):
        apart += np.abs(contrasts @ option.copy()) / 2
    for _ in range(2):  # The runners-up too, since no pattern is shown twice running.
        best.append(_first_best(apart))
        apart[np.arange(draws), best[-1]] = -1
    found, votes = np.unique(best, return_counts=True)
    return np.asarray(found[np.argsort(-votes, kind="stable")[:SHORTLIST]])


def _first_best(values: Floats) -> Ints:
    """The first place within rounding of each row's maximum, since machines round differently."""
    return np.asarray((values >= values.max(axis=1, keepdims=True) - ROUNDING).argmax(axis=1))


def _sum_xlogx(first: Floats, total: Floats | float) -> Floats:
    """Σ x log x over the options. `first` (…, option, pattern) lacks the last, which has the rest of the `total`."""
    last = total - first.sum(axis=-2)
    return np.asarray((first * np.log(first)).sum(axis=-2) + last * np.log(last))


class Beliefs:
    """What the choices so far say about each of many participants. Patterns go by their place in the hypotheses.

    Participants who have made the same choices, in any order, share one row of `weights` and all work on it.
    """

    def __init__(self, among: Hypotheses, participants: int = 1, seed: int = 0) -> None:
        self.among = among
        self.weights = among.prior[None].copy()
        """The posterior, of shape (row, candidate)."""
        self.row = np.zeros(participants, np.int64)
        rng = np.random.default_rng(seed)
        self._preference = rng.permutation(len(among.patterns))
        self._marks = rng.integers(2**62, size=among.likelihoods.shape[:2])
        self._history = np.zeros(participants, np.int64)

    def learn(self, patterns: Ints, choices: Ints) -> None:
        """Each participant's choice on their pattern, as an option's index. A choice of −1 teaches nothing."""
        self._history += self._marks[patterns, choices] * (choices >= 0)
        row, first = row_codes(self._history)
        self.weights, self.row = self.weights[self.row[first]], row
        self.weigh(self.among.likelihoods[patterns[first], choices[first]])

    def weigh(self, likelihoods: Floats) -> None:
        """Bayes's rule, with `likelihoods` of the shape of `weights`."""
        self.weights *= likelihoods
        self.weights *= 1 / self.weights.sum(axis=1, keepdims=True)
        np.maximum(self.weights, LEAST_WEIGHT, out=self.weights)

    def information(self, rows: slice = slice(None)) -> Floats:
        """The mutual information of choice and answer, H(choice) − H(choice | answer), of shape (row, pattern)."""
        weights, among = self.weights[rows], self.among
        bounds = pairwise([*among.starts, None])
        joint = np.array([weights[:, start:end] @ among.table[start:end] for start, end in bounds])
        joint = joint.reshape(len(joint), len(weights), -1, len(among.patterns))
        shares = np.add.reduceat(weights, among.starts, axis=1).T[..., None]
        within = (_sum_xlogx(joint, shares) - shares * np.log(shares)).sum(axis=0)
        return np.asarray(within - _sum_xlogx(joint.sum(axis=0), 1))

    def next_patterns(self, avoid: Ints) -> Ints:
        """Each participant's most informative pattern that is not in their row of `avoid`."""
        batches = (slice(start, start + BATCH) for start in range(0, len(self.weights), BATCH))
        information = np.vstack([self.information(rows) for rows in batches])[:, self._preference]
        case, first = row_codes(self.row, *avoid.T)
        barred = (avoid[first, :, None] == self._preference).any(axis=1)
        return np.asarray(
            self._preference[_first_best(information[self.row[first]] - np.log(MOST_OPTIONS) * barred)][case]
        )

    @property
    def probabilities(self) -> Floats:
        """Of shape (participant, answer)."""
        return np.add.reduceat(self.weights, self.among.starts, axis=1)[self.row]

    @property
    def certainty(self) -> Floats:
        """The probability of the likeliest answer; for Δ, of the likeliest stretch of values, or of having none."""
        found = self.probabilities
        if self.among.about == "delta":
            stretches = np.lib.stride_tricks.sliding_window_view(found[:, :-1], 2 * DELTA_REACH + 1, axis=1)
            found = np.column_stack([stretches.sum(axis=2), found[:, -1]])
        return np.asarray(found.max(axis=1).round(9))


class AdaptiveDesign:
    """Chooses one participant's patterns, to learn most `about` their mechanism, their rule or their Δ.

    Patterns have so many `missing` values, and ratings are whole numbers on the `scale`.
    The same choices lead to the same patterns on any machine. The seed settles ties.

    >>> design = AdaptiveDesign(Environment((0.9, 0.8, 0.7, 0.65), 0.55, 0.9))
    >>> person = Model.named("negative+wadd")
    >>> while design.certainty < 0.95:
    ...     design.record(person.predict(design.next_pattern()[None], design.environment).choice[0])
    >>> design.trials < 20
    True
    """

    def __init__(
        self,
        environment: Environment,
        missing: int = 1,
        seed: int = 0,
        *,
        scale: Scales | None = None,
        about: str = "mechanism",
    ) -> None:
        self.environment, self.trials = environment, 0
        self._among = hypotheses(environment, missing, scale and tuple(scale), about)
        self._beliefs = Beliefs(self._among, seed=seed)
        self._last, self._offered = -1, -1

    def next_pattern(self, before: Floats | None = None) -> Floats:
        """Cues of shape (cue, option), on −1…+1. They differ from the last, and from those to come `before`."""
        following = -1 if before is None else self._among.place_of(before[None])[0]
        self._offered = self._beliefs.next_patterns(np.array([[self._last, following]]))[0]
        return np.array(self._among.patterns[self._offered])

    def record(self, choice: str | float | None, pattern: Floats | None = None) -> None:
        """The `choice` on the last `next_pattern`, or on the `pattern` given.

        It is a letter or, of two options, +1 for A and −1 for B. None or 0, as for a timeout, teaches nothing.
        """
        options = self.environment.options
        indices: dict[object, int] = {None: -1, 0: -1} | {name: i for i, name in enumerate(OPTIONS[:options])}
        if options == 2:
            indices |= {1: 0, -1: 1}
        if choice not in indices:
            raise ModelError(
                f"A choice is a letter from A to {OPTIONS[options - 1]}, or None, not {choice!r}."
            )
        if pattern is None:
            if self._offered < 0:
                raise ModelError("Ask for next_pattern() first, or give the pattern that was shown.")
            pattern = self._among.patterns[self._offered]
        place = self._last = self._among.place_of(pattern[None])[0]
        self._offered = -1
        if indices[choice] >= 0:
            known = place >= 0 and np.allclose(pattern, self._among.patterns[place], equal_nan=True)
            chances = self._among.chances[:, place] if known else self._among.chances_on(pattern[None])[:, 0]
            self._beliefs.weigh(chances[:, indices[choice]])
            self.trials += 1

    @property
    def certainty(self) -> float:
        """The probability of the likeliest mechanism or rule, or that Δ lies within .025 of its estimate."""
        return float(self._beliefs.certainty[0])
