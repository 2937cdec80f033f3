"""From predictions to the responses of simulated participants."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .environment import Environment, GradedEnvironment
from .errors import ModelError
from .graded import CONFIDENCE_SD, LOG_TIME_SD, Weighing
from .prediction import Prediction, contrast

MEASURES = ("choice", "time", "confidence")


def measure_set(wanted: tuple[str, ...]) -> tuple[str, ...]:
    """The measures named, checked and in their usual order."""
    names = {name.strip().lower() for name in wanted}
    if not names or names - set(MEASURES):
        raise ModelError(f"The measures are {', '.join(MEASURES)}; given: {', '.join(wanted) or 'none'}.")
    return tuple(measure for measure in MEASURES if measure in names)


@dataclass(frozen=True)
class Noise:
    """How unreliably a participant follows a model. The default error rate is the paper's mean (Table D.1)."""

    error_rate: float = 0.16
    time: float = 1.0
    """The SD of times, in units of the range that the model predicts."""
    confidence: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.error_rate <= 0.5:
            raise ModelError(f"The error rate lies between 0 and .5, and cannot be {self.error_rate:g}.")
        if not (0 <= self.time <= 100 and 0 <= self.confidence <= 100):
            raise ModelError("The noise in time and confidence is a standard deviation from 0 to 100.")


@dataclass(frozen=True)
class Responses:
    choice: Ints
    """The chosen option's index: 0 for A, 1 for B, …"""
    rt: Floats
    """Seconds."""
    confidence: Floats
    """−100…100."""


def respond(
    prediction: Prediction, rng: np.random.Generator, noise: Noise, reference: Prediction | None = None
) -> Responses:
    """Answer every predicted trial once. The last axis is one participant's trials.

    Time and confidence are the contrast plus normal noise, scaled so that ±4 SD fit on the slider. The contrast has
    range 1 on the `reference`, by default these trials. Graded weighting has units of its own, and needs none.
    """
    shape, reference = prediction.time.shape, reference or prediction
    time, confidence = (sd * rng.standard_normal(shape) for sd in (noise.time, noise.confidence))
    if isinstance(prediction, Weighing):
        rt = np.exp(prediction.time + LOG_TIME_SD * time)
        rating = (prediction.confidence - 0.5 + CONFIDENCE_SD * confidence) / (0.5 + 4 * CONFIDENCE_SD)
    else:
        time += contrast(prediction.time, reference.time)
        confidence += contrast(prediction.confidence, reference.confidence)
        rt = 5 + 4.5 * np.clip(time / (1 + 4 * noise.time), -1, 1)
        rating = confidence / (1 + 4 * noise.confidence)
    return Responses(choose(prediction.chances(noise.error_rate), rng), rt, 100 * np.clip(rating, -1, 1))


def guess(filled: Floats, environment: Environment, rng: np.random.Generator, noise: Noise) -> Floats:
    """What someone who fills in these values answers when asked for them. A binary value of 0 is a coin toss."""
    if isinstance(environment, GradedEnvironment):
        return filled
    plus = rng.random(filled.shape) < 0.5 + np.sign(filled) * (0.5 - noise.error_rate)
    return np.where(plus, 1.0, -1.0)


def choose(chances: Floats, rng: np.random.Generator) -> Ints:
    """Draw an option's index from each row of `chances`."""
    chosen, rest = np.zeros(chances.shape[:-1], np.int64), rng.random(chances.shape[:-1])
    for option in range(chances.shape[-1] - 1):
        rest -= chances[..., option]
        chosen += rest >= 0
    return chosen
