"""The tables of mechanisms and rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...modelling.arrays import Bools, Floats, Ints
from ..classification.names import UNIDENTIFIED
from .sample import Sample

NO_STRATEGY = "none"
SHARES = ["condition", "part", "name", "share", "low", "high"]


@dataclass(frozen=True, eq=False)
class Strategies:
    """On a board, what people saw tells their mechanism. Their rule also chose what to open, so the whole patterns
    tell that, unless openings were limited. Without a board the two samples are one."""

    whole: Sample
    seen: Sample

    @property
    def _mechanisms(self) -> tuple[str, ...]:
        return self.seen.fit.candidates.mechanisms

    @property
    def _rules(self) -> tuple[str, ...]:
        return self.seen.fit.candidates.rules

    @property
    def _strategic(self) -> Bools:
        return np.not_equal(self._rules, "random")

    @cached_property
    def _posterior(self) -> Floats:
        """Shape (unit, mechanism, rule)."""
        posterior = self.seen.fit.posterior
        if self.whole is self.seen:
            return posterior
        rules = self.whole.fit.posterior.sum(axis=1) * self._strategic
        rules /= rules.sum(axis=1, keepdims=True)
        joined = (posterior @ self._strategic)[..., None] * rules[:, None] + posterior * ~self._strategic
        return np.where(self.whole.limited[self.whole.fit.group, None, None], posterior, joined)

    def probabilities(self) -> pd.DataFrame:
        """Of each mechanism and each rule."""
        fit, names = self.seen.fit, [*self._mechanisms, *self._rules]
        parts = np.repeat(["inference", "integration"], [len(self._mechanisms), len(self._rules)])
        table = self.seen.cases.merge(pd.DataFrame({"part": parts, "name": names}), how="cross")
        table["probability"] = (
            np.hstack([self._posterior.sum(axis=2), self._posterior.sum(axis=1)]).clip(0, 1).ravel()
        )
        inferring = self.seen.infers[:, None].repeat(len(self._mechanisms), axis=1)
        return table[np.hstack([inferring, fit.competing])[fit.group].ravel()].reset_index(drop=True)

    def _users_of_rules(self, group: int) -> Floats:
        """Drawn numbers of people, of shape (draw, rule). As in `_posterior`, what was seen tells who guesses."""
        seen = np.asarray(self.seen.fit.draws[group][0].sum(axis=1))
        if self.whole is self.seen or self.whole.limited[group]:
            return seen
        users = np.resize(self.whole.fit.draws[group][0].sum(axis=1), seen.shape) * self._strategic
        shares = users / np.maximum(users.sum(axis=1, keepdims=True), 1)
        return np.asarray((seen @ self._strategic)[:, None] * shares + seen * ~self._strategic)

    def shares(self) -> pd.DataFrame:
        """Rules are counted among all who do not misfit, and mechanisms among those of them who do not guess."""
        from ...modelling.mixture.shares import mean_with_interval  # numba is slow to import

        rows = []
        for group, condition in enumerate(self.seen.conditions):
            rng = np.random.default_rng([self.seen.fit.seed, group])
            parts = {
                "inference": (self._mechanisms, self.seen.fit.draws[group][0] @ self._strategic),
                "integration": (self._rules, self._users_of_rules(group)),
            }
            for part, (names, people) in parts.items():
                possible = (self.seen.fit.competing if part == "integration" else self.seen.infers)[group]
                everyone = people.sum(axis=1)
                # Where nobody is left, a share would be its prior.
                for index in np.flatnonzero(np.full(len(names), everyone.mean() > 0.5) & possible):
                    split = np.column_stack([everyone - people[:, index], people[:, index]])
                    rows.append(
                        (condition, part, names[index], *mean_with_interval(split, np.arange(2.0), rng))
                    )
        return pd.DataFrame(rows, columns=SHARES)

    @cached_property
    def _identifiable(self) -> Floats:
        """The posterior with one more mechanism, the unidentified: of guessers, and where nothing is missing."""
        blind = ~self.seen.infers[self.seen.fit.group, None] | ~self._strategic
        unidentified = self._posterior.sum(axis=1) * blind
        return np.concatenate([self._posterior * ~blind[:, None], unidentified[:, None]], axis=1).clip(0, 1)

    def _labels(self, mechanism: Ints, rule: Ints) -> dict[str, np.ndarray]:
        mechanisms, rules = np.array([*self._mechanisms, UNIDENTIFIED], object), np.array(self._rules, object)
        models = np.vstack([mechanisms[:-1, None] + "+" + rules, rules])
        return {
            "model": models[mechanism, rule],
            "inference": mechanisms[mechanism],
            "integration": rules[rule],
        }

    def models(self) -> pd.DataFrame:
        """Those with a probability of .001 or more."""
        unit, mechanism, rule = np.nonzero(self._identifiable >= 0.001)
        probability = self._identifiable[unit, mechanism, rule]
        table = self.seen.cases.iloc[unit].assign(**self._labels(mechanism, rule), probability=probability)
        return table.reset_index(drop=True)

    def people(self) -> pd.DataFrame:
        """Each unit's most probable mechanism, rule and model. Only those who are described have any.

        `between` is no runner-up, as it lies too close to the winner for a few trials to tell them apart.
        """
        status, inferring = self.seen.fit.status, self.seen.infers[self.seen.fit.group]
        strategic = self._identifiable * self._strategic
        by_mechanism, by_rule = strategic.sum(axis=2).clip(0, 1), strategic.sum(axis=1).clip(0, 1)
        by_model = strategic.reshape(len(status), -1)
        best = self._labels(by_mechanism.argmax(axis=1), by_rule.argmax(axis=1))
        model = self._labels(*np.divmod(by_model.argmax(axis=1), len(self._rules)))["model"]

        described, guesses = status == "described", status == "guesses"
        otherwise = np.where(guesses, "random", NO_STRATEGY)
        of_guessing = np.where(guesses, self._identifiable[:, -1] @ ~self._strategic, np.nan)
        mechanisms = pd.DataFrame(by_mechanism[:, :-1], columns=list(self._mechanisms))
        mechanisms = mechanisms.drop(columns="between", errors="ignore")
        rules = pd.DataFrame(self._identifiable.sum(axis=1).clip(0, 1), columns=list(self._rules))
        rules = rules.where(self.seen.fit.competing[self.seen.fit.group])
        return self.seen.cases.assign(
            status=status,
            inference=np.where(described | ~inferring, best["inference"], NO_STRATEGY),
            inference_probability=np.where(described & inferring, by_mechanism.max(axis=1), np.nan),
            **_runner_up("runner_up", mechanisms, best["inference"], described & inferring),
            integration=np.where(described, best["integration"], otherwise),
            integration_probability=np.where(described, by_rule.max(axis=1), of_guessing),
            **_runner_up("rule_runner_up", rules, best["integration"], described),
            model=np.where(described, model, otherwise),
            model_probability=np.where(described, by_model.max(axis=1), of_guessing),
        )


def _runner_up(
    column: str, probabilities: pd.DataFrame, winner: np.ndarray, has: Bools
) -> dict[str, np.ndarray]:
    """The most probable of the `probabilities`' columns beside each unit's `winner`, for those that `has` marks."""
    names = probabilities.columns.to_numpy(object)
    others = probabilities.mask(names == winner[:, None]).fillna(-1).to_numpy()
    has = has & (others.max(axis=1) >= 0)
    return {
        column: np.where(has, names[others.argmax(axis=1)], ""),
        f"{column}_probability": np.where(has, others.max(axis=1), np.nan),
    }
