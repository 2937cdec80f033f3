"""Why one person is described as they are, in the words of their card."""

import pandas as pd

from ...results import Results
from ..wording import number, percent, strategy
from .phrases import Row, manner, share_of
from .process import change
from .strategies import set_apart

VERDICTS = {
    "compensatory": "Compensatory",
    "noncompensatory": "Noncompensatory",
    "cannot tell": "Not clearly compensatory or noncompensatory",
}


def _probable(probability: float) -> str:
    return f"{percent(min(probability, 0.999))} probable"


def status(person: Row) -> str:
    agreed = share_of(person["predicted"] * person["trials"], person["trials"], "choices")
    if pd.notna(person.get("cells_opened")):
        agreed += ", given the cells opened"
    if person["status"] == "guesses":
        return f"No strategy: these choices cannot be told from guessing. The fit agrees with {agreed}."
    if person["status"] == "misfit":
        return f"No strategy: these choices are systematic, but unlike any model. The closest agrees with {agreed}."
    rule = f"{strategy(person['integration'])} ({_probable(person['integration_probability'])})"
    text = f"Rule: {rule}{_runner_up(person, 'integration', 'rule_runner_up')}."
    if person["integration"] == "graded" and person["compensatory"] == "noncompensatory":
        text += " With weights like these it chooses much as take-the-best does."
    return f"{text} The fitted strategy agrees with {agreed}."


def _runner_up(person: Row, part: str, runner_up: str) -> str:
    if not (rival := person[runner_up]):
        return ""
    # Guessing can be the most probable single rule of somebody who more probably has a strategy.
    probability = person[f"{runner_up}_probability"]
    rank = "behind" if probability > person[f"{part}_probability"] else "ahead of"
    return f", {rank} “{strategy(rival)}” ({percent(probability)})"


def mechanism(person: Row) -> str:
    """`set_apart` and `sided` count the trials on which the mechanism and its rival differ."""
    if pd.isna(probability := person["inference_probability"]):
        return ""
    text = f"Missing values: {manner(person['inference'])} ({_probable(probability)})"
    text += _runner_up(person, "inference", "runner_up")
    if not (rival := person["runner_up"]):
        return f"{text}."
    text = f"{text}; {set_apart(rival, person['sided'], person['set_apart'])}."
    if person["sided"] <= person["set_apart"] / 2:
        return f"{text} So this count does not decide; the ranking leans on other trials and other people."
    return text


def compensation(person: Row) -> str:
    if not person["conflicts"]:
        return ""
    count = share_of(person["followed_best_cue"], person["conflicts"], "trials")
    verdict = (
        f"{VERDICTS[person['compensatory']]}: followed" if person["compensatory"] in VERDICTS else "Followed"
    )
    return f"{verdict} the best cue in {count} in which the plain sum of all cues went against it."


def dominance(person: Row) -> str:
    """For those without a strategy. `dominant` counts the trials in which one option dominated all others."""
    if person["status"] == "described" or not person["dominant"]:
        return ""
    count = share_of(person["took_dominant"], person["dominant"], "trials")
    return f"Where one option was better on some cue and worse on none, took it in {count}."


def search(person: Row) -> str:
    cells = person.get("cells_opened")
    return "" if pd.isna(cells) else f"Opened {number(cells, 1)} cells a trial."


def switch(results: Results, person: Row) -> str:
    """Both halves, from a row of `Results.switchers`."""
    when = f"at about trial {person['trial']} ({_probable(person['probability'])})"
    return f"Changed {when}: {change(results, person)}. What follows pools both parts."


CARD = (mechanism, compensation, status, dominance, search)
