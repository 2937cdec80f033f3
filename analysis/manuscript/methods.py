"""The Analysis section, which the report shares. Each sentence is there only if what it describes was used."""

from collections.abc import Iterable
from importlib.metadata import version

import pandas as pd

from ...modelling import model_set
from ...modelling.behaviour import NONCOMPENSATORY
from ..classification.times import WINSOR_SDS
from ..estimation.compensation import FEWEST_CONFLICTS, SURE
from ..regression.effects import EFFECT_SD
from ..regression.overlap import ALIKE
from ..report.findings.phrases import manner, quoted
from ..report.wording import percent, strategy
from ..results import Results
from .design import design, materials
from .facts import Method, count, proportion, series

MEASURES = {"choice": "choices", "time": "decision times", "confidence": "confidence ratings"}
RULES = {
    "ttb": "take-the-best (TTB; Gigerenzer & Goldstein, 1996)",
    "wadd": "weighted adding (WADD)",
    "pcs": "parallel constraint satisfaction (PCS; Glöckner & Betsch, 2008)",
    "fitted_pcs": "PCS with a fitted exponent (Glöckner et al., 2014)",
    "delta": "Δ-inference, in which the first cue whose values differ by more than Δ decides (Luan et al., 2014)",
    "random": "guessing",
}


def methods_paragraphs(results: Results) -> list[str]:
    """For the report: design, materials, exclusions and analysis, without gaps for an author."""
    method = Method(results.design)
    described = [*design(method, gaps=False), *materials(method), *results.log.rules]
    return [" ".join(described), *analysis(results, mmml=True)]


def analysis(results: Results, mmml: bool) -> list[str]:
    """`mmml` says whether the reader gets to see the classification by MM-ML."""
    paragraphs = (
        _trials(results) + _mixture(results),
        _behaviour(results, mmml),
        _process(results),
        _regression(results),
        _mmml(results) + _after_jekel(results) if mmml else [],
        [
            f"The analyses used cuelab {version('cuelab')} and the random seed {results.estimate.settings.seed}."
        ],
    )
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _trials(results: Results) -> list[str]:
    facts, estimate = results.design, results.estimate
    which = f"{results.people['trials'].sum():,} trials"
    if facts.phase_lengths.index.get_level_values("phase").nunique() > 1:
        which += f" of the {series(facts.phases)} phase{'s' if len(facts.phases) > 1 else ''}"
    if facts.has_fillers:
        which += ", fillers included" if estimate.settings.fillers else ", without fillers"
    measures = series(MEASURES[name] for name in estimate.measures)
    sentences = [f"Strategies were inferred from the {measures} in {which}, by a Bayesian mixture model."]
    if results.timeouts["timeouts"].any():
        sentences.append("Trials on which the deadline passed counted neither as choices nor as errors.")
    return sentences


def _rules(names: Iterable[str]) -> str:
    return series(RULES.get(name, strategy(name)) for name in names)


def _mixture(results: Results) -> list[str]:
    names = results.estimate.probabilities.groupby("part")["name"].unique()
    rules, sentences = list(names["integration"]), []
    if "inference" in names:
        ways = series((manner(name) for name in names["inference"] if name != "between"), last="or")
        if len(results.search):
            sentences.append("A cell that stayed closed counted as a missing value.")
        sentences.append(
            f"By a participant's inference mechanism, a missing value could be {ways} (cf. Jekel et al., 2014)."
        )
    if "between" in names.get("inference", ()):
        sentences.append(
            "More generally, the value assumed beside a positive value and that assumed beside a negative one could "
            "each lie anywhere from −1 (the worst) to +1 (the best)."
        )
    if results.classification.predictions is not None:
        sentences.append(f"The strategies' predictions were supplied as a table: {series(rules)}.")
    else:
        sentences.append(f"The integration rules were {_rules(rules)}.")
    if set(rules) - {"graded", "random"}:
        sentences.append("A rule that picks an option had a constant error rate.")
    free = {model.integration: model.parameters for model in model_set(results.estimate.settings.models)}
    for rule in (name for name in rules if free.get(name) and name != "delta"):
        bounds = series(f"“{each.name}” free from {each.low:g} to {each.high:g}" for each in free[rule])
        sentences.append(f"The rule “{rule}” had {bounds}.")
    if "graded" in rules:
        sentences.append(
            "Under graded weighting, a participant summed the cues with weights of their own, and chose by a softmax "
            "function of these sums with their own sensitivity and lapse rate."
        )
    sentences.append(
        "The distribution of the parameters was learned from the sample's choices by expectation–maximisation, that of "
        "errors for each condition; each condition's shares and means were estimated by Gibbs sampling."
    )
    return sentences + _measures(results)


def _measures(results: Results) -> list[str]:
    estimate, sentences = results.estimate, []
    if len(coupling := estimate.coupling) and "choice" in estimate.measures:
        shares = series(map(percent, coupling.to_numpy()[:, 1]))
        sentences.append(
            f"{series(MEASURES[name] for name in coupling['measure']).capitalize()} entered as regressions on each "
            "strategy's predictions, weighted by the estimated share of participants in whom they followed the same "
            f"strategy as the choices ({shares})."
        )
    if "time" in estimate.measures and not results.design.prepared_times:
        steps = {
            "log-transformed": True,
            f"winsorised at {WINSOR_SDS} SD": estimate.settings.winsorise,
            "freed of each participant's linear trend": estimate.settings.detrend,
        }
        sentences.append(f"For this, times were {series(step for step, taken in steps.items() if taken)}.")
    return sentences


def _behaviour(results: Results, mmml: bool) -> list[str]:
    sentences = []
    if "choice" in results.estimate.measures:
        sentences.append(
            "Participants were given no strategy if their choices were predicted no better than by chance, or were "
            "over 100 times as likely with a free choice rate for each pattern, or with choosing against the cues. "
            "Consistency is the probability of choosing the option that one's own strategy favours. The number of "
            "choices with which a fitted strategy agrees is a posterior mean, on the same trials that it was fitted to."
        )
    if results.people["conflicts"].any():
        sentences += _conflicts(results)
    if "rational_choices" in (
        results.regression.outcomes if mmml else set(results.regression.effects["outcome"])
    ):
        given = "all of a pattern's values, opened or not" if len(results.search) else "the values shown"
        best = (
            "had the highest expected criterion" if results.design.graded else "was the best by naïve Bayes"
        )
        sentences.append(f"A choice counted as rational if, given {given}, its option {best}.")
        scored = results.regression.scores.groupby("condition", observed=True)["rational_choices"].count()
        if lacking := series(quoted(results, name) for name in scored.index[scored == 0]):
            sentences.append(f"That was not defined in {lacking}.")
    if results.infers:
        sentences.append(
            "To count the choices that followed one mechanism where another leads elsewhere, values were combined by "
            "the participant's own fitted rule and weights."
        )
    return sentences


def _conflicts(results: Results) -> list[str]:
    always = ", whatever a missing value is taken for" if results.design.incomplete else ""
    limited = " None was counted where openings were limited." if results.design.limited else ""
    line = percent(NONCOMPENSATORY)
    return [
        "A conflict is a trial in which the best cue that discriminates favours one option, and the plain sum of all "
        f"cues another{always}.{limited}",
        "Reliance on the best cue is the share of conflicts in which a participant's fitted strategy, without its "
        f"errors, sides with that cue. Participants were called noncompensatory if their reliance was above {line} and "
        "they followed the best cue in more than half of their conflicts, and compensatory if their reliance was at "
        f"most {line} and they followed it in under {line}. Either verdict needed {count(FEWEST_CONFLICTS)} conflicts "
        f"and a posterior probability of {proportion(SURE)}.",
    ]


def _process(results: Results) -> list[str]:
    sentences = []
    if len(results.search):
        sentences.append(
            "Mechanisms and rules were fitted to the cells that a participant had opened; weights, conflicts and "
            "consistency refer to the full patterns. Whether to stop, and which cell to open next, was modelled by a "
            "conditional logit for each participant, shrunk toward the sample's. It gives the evidence needed to stop "
            "(cf. Lee & Cummins, 2004)."
        )
        if results.search["payne_index"].notna().any():
            sentences.append(
                "Payne's (1976) index runs from −1 for search cue by cue to +1 for search option by option."
            )
    if len(results.switchers):
        sentences.append(
            "Changes of strategy were found by a hidden Markov model, in which a participant could take up another "
            "strategy before any trial; those with a posterior probability above .50 were counted as having changed."
        )
    if len(results.papers.learning):
        sentences.append(
            "For learning curves, the trials with feedback were divided into up to 10 equal bins."
        )
    return sentences


def _regression(results: Results) -> list[str]:
    regression = results.regression
    effects = regression.effects
    if effects.empty:
        return []
    formula = str(regression.formula).replace("*", "×")
    sentences = [
        f"Each outcome was scored for each participant and cell, and entered a linear model ({formula}) "
        "with errors clustered by participant (CR2; Bell & McCaffrey, 2002) and small-sample F tests (Pustejovsky & "
        "Tipton, 2018). Estimated outcomes were scored under one prior for all cells and corrected for its shrinkage, "
        "so a mean can pass the bounds of its scale."
    ]
    exploratory = "All tests were exploratory"
    if (planned := effects[effects["planned"]]).size:
        sides = "one-sided" if planned["tails"].iloc[0] == 1 else "two-sided"
        sentences.append(f"The hypothesis was tested {sides} at α = .05.")
        exploratory = "All other tests were exploratory"
    sentences.append(
        f"{exploratory}, and their p values were adjusted together by Holm's (1979) method. Bayes factors (BF₁₀) were "
        "computed from the test statistics (Johnson, 2005), with a normal prior on a difference whose standard "
        f"deviation was {EFFECT_SD:.2f} times that of the scores."
    )
    if not effects["comparable"].all():
        sentences.append(
            f"Cells that had less than {percent(ALIKE)} of their patterns in common (or of their kinds, where patterns "
            "were many) were not compared."
        )
    return sentences


def _mmml(results: Results) -> list[str]:
    classification = results.classification
    settings = classification.settings
    n = "trials" if settings.bic_n == "trials" else "types of trial times that of measures"
    sentences = [
        "Participants were also classified by multiple-measure maximum likelihood (MM-ML; Glöckner, 2009; Jekel et "
        "al., 2014), which assumes one error rate for all patterns. Each was given the model with the lowest Bayesian "
        f"information criterion (BIC; Schwarz, 1978), with the number of {n} as the sample size."
    ]
    sentences += [
        note.partition(". ")[0].rstrip(".") + "."
        for note in classification.notes
        if note.startswith("Times were")
    ]
    if "choice" in classification.measures:
        sentences.append(
            f"An error rate above {proportion(settings.cutoff)} left a participant unclassified."
        )
    if classification.table["misfit_p"].notna().any():
        source = "a parametric simulation" if settings.misfit == "simulation" else "the χ² distribution"
        sentences.append(f"Misfit was tested by G² against the saturated model, with p values from {source}.")
    return sentences


def _after_jekel(results: Results) -> list[str]:
    """Each table of these tests names its test."""
    tables = [done for table in results.papers.tests.values() if len(done := table.dropna(subset="p"))]
    if not tables:
        return []
    sentences = [
        "The analyses of Jekel et al. (2014) were repeated, with their directed hypotheses tested one-tailed at "
        "α = .05 and without adjustment for the number of measures."
    ]
    if "adherence" in results.papers.tests and len(results.papers.adherence):
        sentences.append(
            "Indicator patterns are those on which the rules choose one option if the missing value is inferred from "
            "the base rate, and the other if it is inferred from the discrimination rate."
        )
    if pd.concat(tables)["holm"].any():
        sentences.append(
            "Where several pairs of conditions were compared, Holm's (1979) method adjusted the p values."
        )
    return sentences
