"""Simulated people for judging the estimate, written apart from cuelab's own models. They see two options."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from cuelab.data import cue_table
from cuelab.modelling import MECHANISMS, RULES, Environment, Model, Noise, People
from cuelab.stimuli import load_study

PAPER = [mechanism.__name__ for mechanism in MECHANISMS]
KINDS = ("graded", "constant", "own weights")
"""The last break the model: their weights stray, and their errors follow a probit of the root of the evidence."""


def table_b1() -> tuple[Environment, np.ndarray]:
    study = load_study("jekel2014-exp1")
    return study.environment("high_discrimination_rate"), study.patterns("high_discrimination_rate")


def places(mechanisms: np.ndarray, base_rate: float = 0.55) -> np.ndarray:
    known = {
        "base_rate": (base_rate, base_rate),
        "discrimination_rate": (-1, 1),
        "positive": (1, 1),
        "negative": (-1, -1),
        "ignore": (1, -1),
        "neutral": (0, 0),
    }
    return np.array([known[name] for name in mechanisms], float)


def validity_columns(validities: Iterable[float]) -> dict[str, float]:
    return {f"v{cue}": validity for cue, validity in enumerate(validities, 1)}


def weights_by(environment: Environment, steepness: np.ndarray, strays: np.ndarray | float) -> np.ndarray:
    """Of shape (person, cue), from a column of steepnesses."""
    weights = (np.array(environment.validities) - 0.5) ** steepness * strays
    return weights / weights.sum(axis=1, keepdims=True)


def probit_of_root(evidence: np.ndarray, sensitivity: np.ndarray) -> np.ndarray:
    """The chance of A, by a curve that the estimate's model does not have."""
    return ndtr(np.sign(evidence) * np.sqrt(sensitivity * np.abs(evidence) / 1.7))


def trial_table(
    environment: Environment, cues: np.ndarray, people: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """The same `cues` for each of these `people`, numbered in a random order, and still without answers."""
    return cue_table(np.tile(cues, (len(people), 1, 1))).assign(
        participant=people.repeat(len(cues)),
        trial=rng.random((len(people), len(cues))).argsort().ravel() + 1,
        **validity_columns(environment.validities),
        base_rate=environment.base_rate,
        discrimination_rate=environment.discrimination_rate,
    )


@dataclass
class Sample:
    kind: str
    mechanism: np.ndarray
    place: np.ndarray
    """Each person's value for a ? beside a +, and beside a −."""
    steepness: np.ndarray
    sensitivity: np.ndarray
    lapse: np.ndarray
    rng: np.random.Generator

    @staticmethod
    def of(kind: str, count: int, rng: np.random.Generator, mechanisms: list[str] = PAPER) -> "Sample":
        """With `between` as the mechanism, people are spread evenly over the square."""
        mechanism = rng.choice(mechanisms, count)
        place = rng.uniform(-1, 1, (count, 2)) if mechanisms == ["between"] else places(mechanism)
        steepness, sensitivity = rng.lognormal(np.log(1.1), 0.5, count), rng.lognormal(np.log(14), 0.6, count)
        return Sample(kind, mechanism, place, steepness, sensitivity, rng.beta(1.5, 20, count), rng)

    def _graded(self, environment: Environment, cues: np.ndarray, times: str) -> list[np.ndarray]:
        rng, (plus, minus) = self.rng, self.place.T[..., None, None, None]
        beside = np.nan_to_num(cues[..., ::-1])
        filled = np.where(np.isnan(cues), (plus + minus) / 2 + (plus - minus) / 2 * beside, cues)
        strays = rng.lognormal(0, 0.25, (len(plus), cues.shape[1])) if self.kind == "own weights" else 1
        self.weights = weights_by(environment, self.steepness[:, None], strays)
        self.lead = lead = np.einsum("ntc,nc->nt", filled[..., 0] - filled[..., 1], self.weights) / 2
        sensitivity, lapse = self.sensitivity[:, None], self.lapse[:, None]
        sure = probit_of_root(lead, sensitivity) if self.kind == "own weights" else expit(sensitivity * lead)
        self.chance = lapse / 2 + (1 - lapse) * sure
        felt = np.abs(lead)
        if times == "count":
            felt = np.abs(np.nan_to_num(cues).sum(axis=1) @ [1, -1]) / cues.shape[1] + 0 * lead
        noise = rng.standard_normal((2, *lead.shape))
        choice = rng.random(lead.shape) > self.chance
        return [choice, 4 * np.exp(0.55 * noise[0] - felt), 60 * (felt - 0.5 + 0.3 * noise[1])]

    def _constant(self, environment: Environment, cues: np.ndarray) -> list[np.ndarray]:
        given, rule = np.zeros((3, len(self.lapse), len(cues))), np.arange(len(self.lapse)) % 3
        for name, number in sorted(set(zip(self.mechanism, rule, strict=True))):
            who = (self.mechanism == name) & (rule == number)
            people = People(Model.named(f"{name}+{RULES[number].__name__}"), who.sum(), noise=Noise())
            given[:, who] = list(vars(people.respond(cues, environment, self.rng)).values())
        return list(given)

    def trials(
        self, environment: Environment, patterns: np.ndarray, repeats: int = 5, times: str = "evidence"
    ) -> pd.DataFrame:
        """Times and confidence follow each person's own evidence or, with `count`, the count of visible values."""
        cues = np.tile(patterns, (repeats, 1, 1))
        constant = self.kind == "constant"
        choice, rt, confidence = (
            self._constant(environment, cues) if constant else self._graded(environment, cues, times)
        )
        return trial_table(environment, cues, np.arange(len(choice)), self.rng).assign(
            choice=np.where(choice.ravel(), "B", "A"),
            rt=rt.ravel(),
            confidence=confidence.ravel().clip(-100, 100),
        )
