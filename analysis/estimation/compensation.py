"""In plain words: do weaker cues together outweigh a better one?"""

import numpy as np
import pandas as pd

from ...modelling.arrays import ROUNDING, sums
from ...modelling.behaviour import NONCOMPENSATORY
from .parameters import Histogram
from .sample import Sample

SURE = 0.8
FEWEST_CONFLICTS = 3


def compensation(sample: Sample, found: list[dict[str, Histogram]], status: np.ndarray) -> pd.DataFrame:
    """For each unit the verdict, its probability, and the count of conflicts that shows it.

    The verdict follows from `best_cue`. That leans on the rest of the sample where someone met few conflicts, so
    the person's own count has to agree.
    """
    evidence = sample.evidence
    best = sample.conflicts
    conflicts, followed = sums(evidence.unit, best >= 0), sums(evidence.unit, best == evidence.choice)
    probability = np.full(len(status), np.nan)
    for each in (condition["best_cue"] for condition in found if "best_cue" in condition):
        probability[each.units] = (each.weights @ (each.values <= NONCOMPENSATORY + ROUNDING)).clip(0, 1)
    probability[(status != "described") | (sample.fit.status != "described")] = np.nan
    verdicts = {
        "guesses": status == "guesses",
        "no strategy": status == "misfit",
        "cannot tell": conflicts < FEWEST_CONFLICTS,
        "compensatory": (probability >= SURE) & (followed < NONCOMPENSATORY * conflicts),
        "noncompensatory": (1 - probability >= SURE) & (followed > conflicts / 2),
    }
    return pd.DataFrame(
        {
            "compensatory": np.select(list(verdicts.values()), list(verdicts), "cannot tell"),
            "compensatory_probability": probability,
            "conflicts": conflicts.astype(int),
            "followed_best_cue": followed.astype(int),
        }
    )
