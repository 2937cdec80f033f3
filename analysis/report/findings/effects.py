"""The regression's tests in words. Each sentence is made from the outcome's declaration."""

import re

import pandas as pd

from ....stimuli.hypothesis.outcomes import declared
from ...group.statistics import ALPHA
from ...results import Results
from ..wording import bayes_factor, capitalised, equation, listed, number, p_equals, percent
from .behind import raw_counts
from .phrases import Row, interval

MOST_STATED = 6
CIRCUMSTANCES = {
    "validities": "the validities",
    "rates": "the rates",
    "deadline": "the deadline",
    "board": "the display",
    "patterns": "the patterns",
}


def amount(test: Row, difference: float, unit: bool = True) -> str:
    """A difference in the unit of the test's outcome. Those of shares are in percentage points."""
    name = declared(test["name"]).unit
    if name in ("share", "of the scale"):
        text, name = number(100 * difference, 1), "percentage points"
    else:
        text = number(difference, 2 if test["bound"] >= 0.1 else 3)
    return f"{text} {name}".strip() if unit else text


def named(results: Results, text: str) -> str:
    """With the cues' names in place of their numbers, and for ratings the scale's ends in place of the signs."""
    if results.design.graded:
        text = text.replace("beside a plus", "beside the best value").replace(
            "beside a minus", "beside the worst value"
        )
    return re.sub(r"(?<=weight of )cue (\d+)", lambda cue: results.design.cue_name(int(cue[1]) - 1), text)


def term_words(term: str) -> str:
    names = [name.replace("_", " ") for name in term.split(":")]
    return names[0] if len(names) == 1 else f"the interaction of {listed(names)}"


def contrast(results: Results, test: Row) -> str:
    """The test's `contrast`, with its levels' labels."""
    labels = results.design.level_labels
    levels = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return re.sub(
        rf"(?<!\w)({levels})(?= − )|(?<= − )({levels})(?!\w)",
        lambda found: labels[found[0]],
        test["contrast"],
    )


def _size(results: Results, test: Row) -> str:
    """What differed, where, and by how much. The parenthesis with its interval is left open for the test."""
    outcome, variables = declared(test["name"]), test["term"].split(":")
    slopes = [name for name in variables if f"per {name}" in test["contrast"]]
    rises = test["estimate"] >= 0
    low, high = (test["low"], test["high"]) if rises else (-test["high"], -test["low"])
    ends = interval({"low": low, "high": high}, lambda end: amount(test, end, unit=False))
    by, step = amount(test, abs(test["estimate"])), _step(test)
    if not test["first"] and len(slopes) == 1:
        return f"{outcome.words} {'rose' if rises else 'fell'} by {by}{step} ({ends}"
    words = contrast(results, test)
    crossed = re.fullmatch(r"\((.+) − (.+)\) × \((.+) − (.+)\)", words) if len(variables) == 2 else None
    if crossed:
        more, less = crossed.group(3, 4) if rises else crossed.group(4, 3)
        subject = f"the difference in {outcome.words}, “{crossed[1]}” minus “{crossed[2]}”,"
        return f"{subject} was {by} higher in “{more}” than in “{less}” ({ends}"
    if len(variables) - len(slopes) > 1 or len(slopes) > 1:
        size = f"the interaction contrast {words} in {outcome.words} was {amount(test, test['estimate'])}"
        return f"{size} ({interval(test, lambda end: amount(test, end, unit=False))}"
    labels = [results.design.level_labels.get(test[key], test[key]) for key in ("first", "second")]
    more, less = labels if rises else labels[::-1]
    if slopes:
        return f"{outcome.words} gained {by}{step} in “{more}” relative to “{less}” ({ends}"
    higher = "longer" if outcome.unit == "s" else "higher"
    return f"{outcome.words} was {by} {higher} in “{more}” than in “{less}” ({ends}"


def _step(test: Row) -> str:
    """For a slope, as in " per block"."""
    slopes = [name for name in test["term"].split(":") if f"per {name}" in test["contrast"]]
    return "".join(
        f" per {name}" if name in ("block", "session") else f" per unit of {name}" for name in slopes
    )


def _evidence(test: Row, in_full: bool) -> str:
    if not test["planned"]:
        p = f"adjusted {p_equals(test['p_adjusted'])}"
    else:
        p = f"one-sided {p_equals(test['p'])}" if test["tails"] == 1 else p_equals(test["p"])
    if not in_full:
        return p
    f = equation(f"F({round(test['df'], 1):g}, {round(test['df_error'], 1):g})", number(test["statistic"], 2))
    return f"{f}, {p}, {equation('BF₁₀', bayes_factor(test['bayes_factor']))}"


def _result(results: Results, test: Row, in_full: bool) -> str:
    """A test of several contrasts is described by the largest."""
    if test["df"] == 1 and test["name"] == test["outcome"]:
        return f"{named(results, _size(results, test))}; {_evidence(test, in_full)})"
    verb = "depended" if _reliable(test) else "did not depend reliably"
    whole = (
        f"{declared(test['outcome']).words} {verb} on {term_words(test['term'])} ({_evidence(test, in_full)})"
    )
    return f"{whole}. Where the difference was largest, {named(results, _size(results, test))})"


def _reliable(test: Row) -> bool:
    return bool(test["comparable"] and test["p_adjusted"] < ALPHA)


def _by_itself(test: Row) -> list[str]:
    if not test["by_itself"]:
        return []
    what = listed(CIRCUMSTANCES.get(name, name) for name in test["by_itself"].split(", "))
    return [f"A change in {what} can move this measure even if nobody changes strategy."]


def _allowed(test: Row, sign: int = 0) -> str:
    """The largest difference within the interval; with the `sign` of a hypothesis, in its direction."""
    bound = max(sign * test["low"], sign * test["high"]) if sign else test["bound"]
    if declared(test["name"]).unit == "share" and bound >= 1:
        return "the data are too few to rule out a difference of any size"
    direction = "in the hypothesised direction, " if sign else ""
    allowed = f"{direction}the data allow a difference of up to {amount(test, bound)}{_step(test)}"
    # Weights that lead to the same choices get the same score, however far apart they are.
    if test["name"] == "steepness" or test["name"].startswith("weight_"):
        return f"{allowed}, as far as these patterns tell weights apart"
    return allowed


def _unlike(test: Row) -> str:
    return f"the cells compared had {percent(test['shared'])} of their patterns in common"


def hypothesis(results: Results, in_full: bool = False) -> list[str]:
    """The planned test, with the counts behind it."""
    regression = results.regression
    if not regression.hypothesis:
        return []
    stated = regression.hypothesis.sentence(
        {name: f"“{label}”" for name, label in results.design.level_labels.items()}
    )
    subject = named(results, f"The hypothesis that {stated[0].lower()}{stated[1:-1]}")
    if regression.unplanned:
        outcome = regression.hypothesis.measure
        return [
            f"{subject} could not be tested: {regression.unplanned.replace(outcome.name, outcome.words)}."
        ]
    test = regression.effects.to_dict("records")[0]
    if not test["comparable"]:
        return [f"{subject} cannot be judged: {_unlike(test)}, so any difference may be due to the patterns."]
    result = _result(results, test, in_full)
    if _reliable(test):
        return [f"As hypothesised, {result}.", *raw_counts(results, test), *_by_itself(test)]
    opposite = test["tails"] == 1 and test["low"] * test["high"] > 0
    rest = "" if opposite else f"; {_allowed(test, regression.hypothesis.sign)}"
    return [
        f"{subject} was {'contradicted' if opposite else 'not supported'}: {result}{rest}.",
        *raw_counts(results, test),
    ]


def leading(results: Results) -> list[Row]:
    """For each term without a planned test, that of the outcome which a study like this one is mostly about."""
    effects = results.regression.effects
    names = (
        ["inference", "best_cue", "consistency"] if results.design.incomplete else ["best_cue", "consistency"]
    )
    tests = pd.concat(effects[effects["outcome"] == name] for name in names).drop_duplicates("term")
    return tests[~tests["term"].isin(effects.loc[effects["planned"], "term"])].to_dict("records")


def reliable(results: Results) -> list[Row]:
    """The exploratory effects that are worth a sentence, those that no manipulation brings about by itself first.

    An interaction speaks for its main effects, and the planned test or an outcome for the details of its `topic`.
    """
    found = [test for test in results.regression.effects.to_dict("records") if _reliable(test)]

    def covers(other: Row, test: Row) -> bool:
        ours, theirs = (set(each["term"].split(":")) for each in (test, other))
        if other["outcome"] == test["outcome"]:
            return ours < theirs
        speaks_for = other["planned"] or other["outcome"] == topic(test)
        return bool(ours <= theirs and topic(other) == topic(test) and speaks_for)

    kept = [test for test in found if not test["planned"] and not any(covers(other, test) for other in found)]
    return sorted(kept, key=lambda test: (bool(test["by_itself"]), declared(test["outcome"]).raw))


def topic(test: Row) -> str:
    """The outcome that this one is a detail of."""
    name = test["outcome"]
    if declared(name).kind == "mechanism" or name.startswith("beside_"):
        return "inference"
    return "best_cue" if name.startswith("weight_") or name == "steepness" else str(name)


def exploratory(results: Results, test: Row, in_full: bool = False) -> list[str]:
    opening = "" if in_full else "Exploratory: "
    return [
        capitalised(f"{opening}{_result(results, test, in_full)}."),
        *raw_counts(results, test),
        *_by_itself(test),
    ]


def open_questions(results: Results, in_full: bool = False) -> list[str]:
    """For each term, what the data still allow of the leading outcome, if they show no effect on it."""
    sentences = []
    for test in leading(results):
        words, term = declared(test["outcome"]).words, term_words(test["term"])
        if not test["comparable"]:
            sentences.append(f"Whether {words} depends on {term} cannot be told: {_unlike(test)}.")
        elif not _reliable(test):
            evidence = f" ({_evidence(test, in_full)})" if in_full else ""
            sentences.append(
                f"No reliable effect of {term} on {words} was found{evidence}; {_allowed(test)}."
            )
    return sentences
