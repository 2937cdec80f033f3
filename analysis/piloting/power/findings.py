"""A power analysis in sentences, for the terminal, the page and the preregistration."""

import pandas as pd

from ...report.findings.effects import CIRCUMSTANCES
from ...report.wording import listed, number, percent, strategy
from ...results import DesignFacts
from ..findings import label
from .curve import TARGETS, Power
from .mix import shares_of
from .pool import unsimulated


def stated(result: Power) -> str:
    """The hypothesis as a sentence, with the study's own words for its conditions, levels and cues."""
    labels = DesignFacts.planned(result.study, None).level_labels
    return with_cue_name(
        result, result.hypothesis.sentence({name: f"“{words}”" for name, words in labels.items()})
    )


def with_cue_name(result: Power, words: str) -> str:
    """Where the outcome is a cue's weight, these `words` with that cue's name for its number."""
    if (cue := result.hypothesis.outcome.removeprefix("weight_")).isdigit():
        return words.replace(f"cue {cue}", DesignFacts.planned(result.study, None).cue_name(int(cue) - 1), 1)
    return words


def power_findings(result: Power) -> list[str]:
    """The hypothesis, the sample that it needs, and whether its test can be trusted."""
    groups = len(result.study.groups)
    sharing = f", shared among {groups} groups" if groups > 1 else ""
    return [
        f"Hypothesis: {stated(result)}",
        *doubts(result),
        f"Its {tails(result)} test needs {needs(result)}{sharing}.{leeway(result)}",
        assumed_effect(result),
        *_asked(result),
        *_rounded(result),
        *_larger(result),
        false_alarms(result),
    ]


def tails(result: Power) -> str:
    return "one-sided" if result.hypothesis.sign else "two-sided"


def needs(result: Power) -> str:
    """As in: 54 participants for 80% power and 90 for 95%."""
    sizes = [
        f"over {result.curve['participants'].max():,}" if pd.isna(count) else f"{count:,}"
        for count in result.sample_sizes["participants"]
    ]
    if pd.isna(result.sample_sizes["participants"].iloc[0]):
        return f"{sizes[0]} participants for {TARGETS[0]:.0%} power"
    return f"{sizes[0]} participants for {TARGETS[0]:.0%} power and {sizes[1]} for {TARGETS[1]:.0%}"


def leeway(result: Power) -> str:
    """A sentence to add, with the interval of the first size if there is one."""
    first = result.sample_sizes.iloc[0]
    if pd.isna(first["participants"]):
        return ""
    most = "or more" if pd.isna(first["high"]) else f"to {first['high']:,}"
    return f" For {TARGETS[0]:.0%}, the simulation's error leaves {first['low']:,} {most}."


def assumed_effect(result: Power) -> str:
    """The effect as the regression will see it."""
    effect, unit = result.effect, result.hypothesis.measure.unit
    amount = f"{number(effect['estimate'], 2)} {unit}".strip()
    if unit in ("share", "of the scale"):
        amount = f"{number(100 * effect['estimate'], 0 if abs(effect['estimate']) >= 0.095 else 1)} percentage points"
    who = "People like the pilot's" if result.mix.empty else "The people expected"
    contrast = effect["contrast"].replace("_", " ")
    return f"{who} show an effect of {amount}{':' if effect['first'] else ''} {contrast}."


def doubts(result: Power) -> list[str]:
    """What makes the sample size moot."""
    effect, sentences = result.effect, []
    if not effect["comparable"]:
        sentences.append(
            f"The cells that it compares share only {percent(effect['shared'])} of their patterns, so cuelab will "
            "state no finding, however many take part. Show the same patterns in each."
        )
    if result.hypothesis.sign * effect["estimate"] < 0 and effect["low"] * effect["high"] > 0:
        sentences.append("The people expected go against its direction.")
    if result.sample_sizes["inflated"].any():
        sentences.append(
            "Do not rest the study on this test: the same strategies come out differently in the cells that it "
            "compares, so it is often significant although nobody changes."
        )
    elif effect["by_itself"]:
        what = listed(CIRCUMSTANCES.get(name, name) for name in effect["by_itself"].split(", "))
        sentences.append(
            f"The cells differ in {what}, which can move this measure even if nobody changes strategy."
        )
    return sentences


def false_alarms(result: Power) -> str:
    """At the size for 80% power, unless only a larger one shows too many."""
    row = result.sample_sizes.iloc[result.sample_sizes["inflated"].argmax()]
    return (
        f"Where nobody's strategy differs, {percent(row['false_alarms'])} of such studies are significant. Given the "
        f"simulation's error ({percent(row['false_alarms_low'])} to {percent(row['false_alarms_high'])}), that is "
        f"{'' if row['inflated'] else 'not '}clearly above the test's level of {percent(row['alpha'])}."
    )


def _asked(result: Power) -> list[str]:
    groups = len(result.study.groups)
    curve = result.curve.set_index("participants")["power"].clip(upper=0.999)
    chances = [
        f"{percent(curve[n - n % groups])} with {n - n % groups:,}"
        + (f" ({n:,} cannot be shared equally among {groups} groups)" if n % groups else "")
        for n in result.settings.participants
        if n >= groups
    ]
    return [f"Its power is {listed(chances)}."] if chances else []


def _rounded(result: Power) -> list[str]:
    first = result.sample_sizes.iloc[0]
    if pd.isna(first["participants"]) or first["participants"] == first["full_cells"]:
        return []
    return [
        f"Round {first['participants']:,} up to {first['full_cells']:,}, so that every cell of the counterbalancing "
        "gets equally many."
    ]


def _larger(result: Power) -> list[str]:
    if result.sample_sizes["participants"].notna().all():
        return []
    return ["To try larger studies, name their sizes with --participants."]


def mix_table(result: Power) -> pd.DataFrame:
    """Each strategy's share in each condition, as text. Many values of Δ become one row."""
    mix = result.mix
    models = mix["model"]
    if models.str.contains("delta_").sum() > 3 * mix["condition"].nunique():
        models = models.str.replace(r"delta_.*", "delta", regex=True)
    names = models.map(strategy).str.replace("delta_", "Δ = ")
    if "steepness" in mix:
        names += mix["steepness"].map(", steepness {:.2g}".format, na_action="ignore").fillna("")
    start, *end = (
        mix.pivot_table(column, names.rename("strategy"), "condition", "sum", fill_value=0, sort=False).map(
            percent
        )
        for column in mix.filter(like="share")
    )
    table = start.where(start == end[0], start + " → " + end[0]) if end else start
    return table.rename(columns=lambda name: label(result.study, name)).rename_axis(columns=None)


def assumptions(result: Power) -> list[str]:
    """All that the simulation took for granted, beside the mix."""
    study, settings = result.study, result.settings
    if result.mix.empty:
        sentences = ["In each condition, people are drawn afresh from those estimated for the pilot."]
    else:
        rules = {model.integration for own in shares_of(result.mix).values() for model in own}
        sentences = []
        if rules - {"graded", "random"}:
            sentences.append(
                f"Users of a rule stray from it in {percent(settings.noise.error_rate)} of their choices."
            )
        if "graded" in rules:
            sentences.append(
                "Those without a named rule weigh the cues, and err more where the options are close."
            )
        if "wadd" in rules and settings.people != "constant":
            who = "All" if settings.people == "graded" else "Half of the"
            sentences.append(f"{who} users of WADD err more where the options are close instead.")
        if len(study.groups) < len(study.conditions):
            sentences.append(
                f"From one condition to the next, {percent(settings.keep)} of those who could keep their strategy "
                "do; the others get one at random, so that the shares hold."
            )
    if "share_at_end" in result.mix:
        sentences.append("Whoever changes does so once, at the start of a block that is drawn at random.")
    if any(study.setting(each).deadline for each in study.conditions):
        sentences.append(
            "Under a deadline people speed up and miss it in their slowest trials, but err no more."
        )
    if any(study.setting(each).board.closed for each in study.conditions):
        sentences.append(
            "People search by their rule's habits, with stray openings, and choose from what they saw."
        )
    if covariates := unsimulated(study):
        sentences.append(f"The simulated test leaves out {listed(covariates)}.")
    return [
        *sentences,
        f"Up to {settings.studies:,} studies were simulated for each size, with the seed {settings.seed}.",
    ]
