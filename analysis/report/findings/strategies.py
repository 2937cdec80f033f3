"""What people did with missing values and with the cues, each finding beside the count that shows it."""

from functools import partial

import pandas as pd

from ....data.trials import option_counts
from ....modelling.behaviour import NONCOMPENSATORY
from ...group.statistics import exact_interval
from ...results import Results
from ..wording import counted, listed, percent, strategy
from .phrases import each_condition, interval, manner, of_people, share_of
from .process import blind_choices

VERDICTS = {
    "compensatory": "compensatory",
    "noncompensatory": "noncompensatory",
    "changed": "who changed",
    "cannot tell": "unclear",
    "guesses": "without a strategy",
    "no strategy": "without a strategy",
}
CHECKS = (
    "Check how the log was read: the choices may name sides of the screen (--sides) or be swapped (--choices), lower "
    "values may be better (--lower-is-better), or the cues may belong to other trials or other validities."
)


def mostly_undescribed(results: Results) -> bool:
    return bool((results.people["status"] != "described").mean() > 0.5)


def undescribed(results: Results) -> list[str]:
    """Who has no strategy: how often guessers followed the best cue, and how much worse misfits are predicted."""
    people, counts = results.people, results.counts
    guesses, misfit, described = (people["status"] == each for each in ("guesses", "misfit", "described"))
    if described.all():
        return []

    def clause(rows: pd.DataFrame, where: str) -> str:
        lacking = (rows["status"] != "described").sum()
        return of_people(lacking, len(rows)) + where if lacking else ""

    def followed(whom: "pd.Series[bool]") -> str:
        if not counts.cues:
            return ""
        cue = results.design.best_cue
        told = whom.to_numpy()[counts.case] & (counts.cues[cue] >= 0)
        if not told.any():
            return ""
        count = share_of(counts.followed(counts.cues[cue])[told].sum(), told.sum(), "trials")
        chance = percent((1 / option_counts(results.estimate.trials)[told]).mean())
        name = results.design.cue_name(cue)
        return f", and followed {name} in {count} in which it favoured one option (chance is {chance})"

    sentences = [f"No strategy was found for {each_condition(results, people, clause)}."]
    if guesses.any():
        who = f"Of them, {guesses.sum():,}" if misfit.any() else "They"
        sentences.append(f"\n{who} could not be told from guessers{followed(guesses)}.")
        sentences += blind_choices(results, guesses, "They")
    if misfit.any():
        who = f"The other {misfit.sum():,}" if guesses.any() else "They"
        if mostly_undescribed(results):
            count = followed(misfit)
        else:
            theirs, others = _agreed(people[misfit]), _agreed(people[described])
            count = f": the closest agrees with {theirs}, against {others} for those with a strategy"
        sentences.append(f"\n{who} chose systematically, but unlike any model{count}.")
    return sentences


def _agreed(people: pd.DataFrame) -> str:
    return share_of((people["predicted"] * people["trials"]).sum(), people["trials"].sum(), "choices")


def causes(results: Results) -> list[str]:
    """Why most of a sample may be undescribed. cuelab cannot have misread its own records."""
    if results.design.study or results.design.simulated:
        return [
            "They may have misunderstood the task or hurried, or follow a rule that is not among the models."
        ]
    return [CHECKS]


def mechanisms(results: Results, in_full: bool = False) -> list[str]:
    """Each condition's most common mechanism, and the choices that set it apart from the next.

    It leads only if its interval lies above the next share, and reliably most of those choices followed it. `in_full`
    adds the intervals. Without it, closed cells get a sentence only if a mechanism leads somewhere.
    """
    shares = results.shares("inference").sort_values("share", ascending=False, kind="stable")
    first = shares.groupby("condition").head(1).set_index("condition")
    others = shares[shares["name"] != shares["condition"].map(first["name"])]
    # A place between the named mechanisms lies close to them, and few choices would differ.
    rivals = others[others["name"] != "between"].groupby("condition")[["name", "share"]].first()
    if rivals.empty:
        return []
    conditions = results.people["condition"]
    deciding = results.counts.mechanisms(conditions.map(first["name"]), conditions.map(rivals["name"]))
    sided = results.counts.by_person(deciding).groupby("condition").sum()
    table = first.join([rivals.add_prefix("rival_"), sided], how="inner")
    ahead = table["low"] > others.groupby("condition")["share"].first().reindex(table.index)
    table["leads"] = ahead & (exact_interval(*table[["followed", "trials"]].to_numpy().T)[0] > 0.5)
    if not (in_full or results.design.incomplete or table["leads"].any()):
        return []

    def clause(rows: pd.DataFrame, where: str) -> str:
        (row,) = rows.to_dict("records")
        size = f"{percent(row['share'])} of those with a strategy"
        size += f", {interval(row, percent)}" if in_full else ""
        count = set_apart(row["rival_name"], row["followed"], row["trials"])
        if row["leads"]:
            return f"most often {manner(row['name'])}{where} ({size}; {count})"
        if not table["leads"].any():
            return f"“{strategy(row['name'])}”{where} ({size}; {count})"
        return f"treated in no clearly leading way{where} (“{strategy(row['name'])}” had {size}; {count})"

    subject = "Missing values" if results.design.incomplete else "Cells that stayed closed"
    clauses = each_condition(results, table.reset_index(), clause)
    if table["leads"].any():
        return [f"{subject} were {clauses}."]
    # People open the cells that matter, so few choices bear on the others, and the largest share is chance.
    largest = f" The largest estimated share was that of {clauses}." if results.design.incomplete else ""
    return [f"No one way of treating {subject.lower()} clearly led.{largest}"]


def set_apart(rival: str, followed: int, trials: int) -> str:
    """The count behind a mechanism."""
    if not trials:
        return f"no trial set it apart from “{strategy(rival)}”"
    only = "only " if 0 < followed <= trials / 2 else ""
    return f"it fits {only}{followed:,} of {counted(trials, 'choice')} that set it apart from “{strategy(rival)}”"


def compensation(results: Results) -> list[str]:
    """How often the best cue won its conflicts with the others, and for how many people it mostly did or did not."""
    people = results.people
    if results.design.preferences or not results.design.has_cues:
        return []
    if not people["conflicts"].any():
        which = "that could be opened in full " if results.design.limited else ""
        always = " whatever a missing value is taken for" if results.design.incomplete else ""
        return [
            f"No trial {which}set the best cue against the others{always}, so how compensatory people are cannot be "
            "told."
        ]

    def clause(rows: pd.DataFrame, where: str) -> str:
        if not rows["conflicts"].any():
            return ""
        sizes = rows["verdict"].map(VERDICTS).value_counts()
        kinds = listed(
            f"{sizes[kind]:,} {kind}" for kind in dict.fromkeys(VERDICTS.values()) if kind in sizes
        )
        followed, conflicts = rows[["followed_best_cue", "conflicts"]].sum()
        return f"{followed:,} of {conflicts:,} times{where} ({percent(followed / conflicts)}; participants: {kinds})"

    followed = each_condition(results, people.assign(verdict=results.verdicts), clause)
    opened = ", opened or not," if len(results.search) else ""
    # One large difference in ratings can outweigh several small ones, so that is no vote.
    if results.design.graded:
        conflict = f"the plain sum of all ratings{opened} went against"
    else:
        conflict = f"the other cues{opened} together outvoted"
    return [
        f"Where {conflict} the best cue, that cue was followed {followed}.",
        f"\nNoncompensatory means siding with it over {percent(NONCOMPENSATORY)} of the time, slips aside.",
    ]


def weights(results: Results) -> list[str]:
    """The cue with the largest mean weight, and how often its option was chosen."""
    population, counts = results.estimate.population, results.counts

    def clause(rows: pd.DataFrame, where: str) -> str:
        row = rows.nlargest(1, "estimate").to_dict("records")[0]
        cue = int(row["parameter"].removeprefix("weight_")) - 1
        own = counts.by_person(counts.cues[cue])
        followed, trials = own.loc[own["condition"] == row["condition"], ["followed", "trials"]].sum()
        count = (
            f"the option that it favoured was chosen in {followed:,} of {trials:,} trials"
            if trials
            else "it never favoured one option"
        )
        return f"{results.design.cue_name(cue)}{where} ({percent(row['estimate'])} of all weight; {count})"

    known = population[population["parameter"].str.fullmatch(r"weight_\d+")].dropna(subset="estimate")
    return (
        [f"The largest mean weight went to {each_condition(results, known, clause)}."] if len(known) else []
    )


def rules(results: Results) -> list[str]:
    """The most common rule, for how many it is more probable than not, and how many of their choices it fits.

    Graded weighting spans all from equal weights to take-the-best, so it is no news. Δ has its `threshold`.
    """

    def clause(rows: pd.DataFrame, where: str) -> str:
        described = rows[rows["status"] == "described"]
        if described.empty:
            return ""
        rule = described["integration"].mode()[0]
        users = described[(described["integration"] == rule) & (described["integration_probability"] > 0.5)]
        if rule in ("graded", "delta") or users.empty:
            return ""
        agreed, trials = (users["predicted"] * users["trials"]).sum(), users["trials"].sum()
        whom = of_people(len(users), len(rows))
        count = f"it agrees with {agreed:,.0f} of their {trials:,} choices"
        return f"{strategy(rule)}{where} (probable for {whom}; {count})"

    clauses = each_condition(results, results.people, clause)
    subject = "On the opened cells, where rules often agree, the" if len(results.search) else "The"
    return [f"{subject} most common rule was {clauses}."] if clauses else []


def consistency(results: Results) -> list[str]:
    def clause(rows: pd.DataFrame, where: str) -> str:
        return _agreed(rows) + where

    given = ", given the cells that they opened," if len(results.search) else ""
    agreed = each_condition(results, results.people, clause)
    return [f"The strategy fitted to each person{given} agrees with {agreed}."]


def threshold(results: Results) -> list[str]:
    """The Δ of those who probably have one."""
    if "delta" not in results.people:
        return []
    users = results.people[results.people["delta"].notna() & (results.people["integration"] == "delta")]
    if users.empty:
        return []
    sided, sizes = (
        results.counts.by_person(results.counts.threshold),
        results.people["condition"].value_counts(),
    )

    def clause(rows: pd.DataFrame, where: str) -> str:
        whom = of_people(len(rows), sizes[rows["condition"].iloc[0]])
        return f"{whom}{where} (median Δ {percent(rows['delta'].median(), 1)} of the scale)"

    followed, trials = sided.loc[users.index, ["followed", "trials"]].sum()
    count = (
        f"; where TTB takes another option, {share_of(followed, trials, 'choices')} followed their Δ"
        if trials
        else ""
    )
    return [f"Δ-inference is more probable than not for {each_condition(results, users, clause)}{count}."]


def own_parameters(results: Results) -> list[str]:
    """The parameters of the user's own rules, among those who probably use them."""

    def clause(name: str, rows: pd.DataFrame, where: str) -> str:
        low, median, high = (f"{value:.3g}" for value in rows[name].quantile([0.25, 0.5, 0.75]))
        return f"{median}{where} (quartiles {low} and {high}, n\u00a0=\u00a0{len(rows):,})"

    return [
        f"Among those who probably used its rule, the median estimate of “{name}” was "
        f"{each_condition(results, results.people.dropna(subset=name), partial(clause, name))}."
        for name in results.own_parameters
    ]
