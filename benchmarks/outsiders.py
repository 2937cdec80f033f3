"""Simulated people whom the estimate's model does not describe, for trying its tests.

Three in four weigh the cues with weights of their own, and err by a probit of the square root of the evidence. The
others take the best cue, and err more the further down it is. Neither kind of error is in the model.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cuelab.modelling import MECHANISMS, RULES, Environment, Model

from .sample import probit_of_root, trial_table, weights_by

MIX = (0.2, 0.5, 0.1, 0.1, 0.1)
"""Of the paper's five mechanisms: base rate, discrimination rate, and the rest."""


@dataclass(frozen=True)
class Outsiders:
    number: np.ndarray
    mechanism: np.ndarray
    lexicographic: np.ndarray
    steepness: np.ndarray
    strays: np.ndarray
    sensitivity: np.ndarray
    lapse: np.ndarray

    @staticmethod
    def draw(
        count: int, rng: np.random.Generator, lexicographic: float = 0.25, first: int = 0
    ) -> "Outsiders":
        return Outsiders(
            first + np.arange(count),
            rng.choice(len(MIX), count, p=MIX),
            rng.random(count) < lexicographic,
            rng.lognormal(np.log(1.1), 0.5, (count, 1)),
            rng.lognormal(0, 0.25, (count, 12)),
            rng.lognormal(np.log(14), 0.6, (count, 1)),
            rng.beta(1.5, 20, (count, 1)),
        )

    def noisier(self) -> "Outsiders":
        """With half the sensitivity, and the same strategies."""
        return replace(self, sensitivity=self.sensitivity / 2)

    def adapted(self, count: int) -> "Outsiders":
        """The first `count` users of the discrimination rate take up the base rate."""
        mechanism = self.mechanism.copy()
        mechanism[np.flatnonzero(mechanism == 1)[:count]] = 0
        return replace(self, mechanism=mechanism)

    def evidence(self, environment: Environment, cues: np.ndarray) -> np.ndarray:
        """For option A, from −1 to 1, of shape (person, pattern)."""
        filled = np.array([Model(each, RULES[0]).fill(cues, environment) for each in MECHANISMS])
        differences = (filled[..., 0] - filled[..., 1])[self.mechanism] / 2
        weights = weights_by(environment, self.steepness, self.strays[:, : cues.shape[1]])
        weighed = np.einsum("upc,uc->up", differences, weights)
        # As in the paper, take-the-best reads only the sign of what is filled in.
        differences = -np.diff(np.sign(filled))[self.mechanism, ..., 0]
        first = (differences != 0).argmax(axis=2)
        decisive = np.sign(np.take_along_axis(differences, first[..., None], axis=2)[..., 0])
        return np.where(self.lexicographic[:, None], 0.4 * decisive / (1 + first), weighed)

    def trials(
        self, environment: Environment, cues: np.ndarray, rng: np.random.Generator, **columns: object
    ) -> pd.DataFrame:
        """Everyone's choices, times and confidence on these `cues`, with further `columns`."""
        evidence = self.evidence(environment, cues)
        sure = probit_of_root(evidence, self.sensitivity)
        chose_a = rng.random(evidence.shape) < self.lapse / 2 + (1 - self.lapse) * sure
        return trial_table(environment, cues, self.number, rng).assign(
            choice=np.where(chose_a.ravel(), "A", "B"),
            rt=rng.lognormal(np.log(4) - np.abs(evidence), 0.55).ravel(),
            confidence=(100 * rng.normal(np.abs(evidence), 0.3)).clip(-100, 100).ravel(),
            **columns,
        )
