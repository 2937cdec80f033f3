"""Scores from the mixture: posterior means, with each cell's own shrinkage taken out."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from ...modelling import Model
from ...modelling.arrays import ROUNDING, Floats, Ints, groups_of, single, sums
from ...modelling.fitting.free import has_missing
from ...modelling.fitting.repertoire import Repertoire
from ...modelling.mixture import Candidates, Fit
from ...modelling.mixture.traits import MOST_PATTERNS, best_cues, traits
from ...stimuli.hypothesis import Outcome, outcome_named

LEAST_RELIABLE = 0.1
"""A parameter whose reliability is lower is not scored, and no score is stretched by more than its inverse."""
FEWEST_USERS = 0.9
"""An outcome that needs a certain rule is scored in the cells where about one person or more uses it."""
TINY = 1e-30


def unshrunk(
    fit: Fit, models: Sequence[Model | str], only: Outcome | None = None
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Each unit's score on each outcome that the `fit` can tell, or on `only` one, and each outcome's reliability.

    The prior has one population's strategies and each cell's own noise. Under it, a posterior mean m lies on average
    only a share ρ of the way from the prior mean μ to the truth, where ρ = 1 − posterior variance / prior variance.
    The score μ + (m − μ)/ρ undoes that. For a number it is Bartlett's (1937) factor score, and for a mechanism
    against all others the weight of the BCH method (Vermunt, 2010). `models` are those of the fit's settings.
    """
    values = _outcomes(fit, models)
    names = list(dict.fromkeys(name for own in values for name in own))
    if only:
        wanted = fit.candidates.mechanisms if only.kind == "mechanisms" else [only.name]
        names = [name for name in names if name in wanted]
    scores, reliabilities = {}, {}
    for name, moments in zip(names, _moments(fit, values, names) if names else (), strict=True):
        mean, variance, *_, has = moments
        counted = (fit.status != "misfit") & (variance > ROUNDING)
        counted &= sums(fit.group, has * counted)[fit.group] >= FEWEST_USERS
        if not counted.any():
            continue
        cell = pd.factorize(fit.group[counted])[0]
        shifts, reliability = _stretched(moments[:, counted], cell, _in_steps(name, fit.candidates))
        if reliability > LEAST_RELIABLE or name in fit.candidates.mechanisms:
            scores[name] = pd.Series(mean[counted] + shifts, np.flatnonzero(counted))
            reliabilities[name] = reliability
    return pd.DataFrame(scores, range(len(fit.group))), reliabilities


def _moments(fit: Fit, values: list[dict[str, Floats]], names: list[str]) -> Floats:
    """Of shape (outcome, 5, unit): the prior's mean μ and variance, then three posterior means.

    Those are of θ − μ and of its square, where candidates who lack the outcome θ count as 0, and of having it.
    """
    priors, moments = _priors(fit), np.zeros((len(names), 5, len(fit.group)))
    pooled = np.average(priors, axis=0, weights=sums(fit.group))
    by_noise = "consistency" in names  # The others are the same at every level of noise.
    likelihoods = fit.over_noise()
    if by_noise:
        likelihoods = ((each.units, each.choices * single(each.factors[:, None])) for each in fit.weighed())
    for cell, blocks in groupby(likelihoods, lambda block: fit.group[block[0][0]]):
        prior = np.array([_prior_for(name, fit.candidates, priors[cell], pooled) for name in names])
        if not by_noise:
            prior = prior.sum(axis=1)
        table = np.array([np.broadcast_to(values[cell].get(name, np.nan), prior.shape[1:]) for name in names])
        prior, table = prior.reshape(len(names), -1), table.reshape(len(names), -1)
        having = np.where(np.isnan(table), 0, prior)
        total = np.maximum(having.sum(axis=1), TINY)
        mean = np.nansum(table * having, axis=1) / total
        centred = np.nan_to_num(table - mean[:, None])
        powers = np.stack([centred * having, centred**2 * having, having, prior], axis=1, dtype=np.float32)
        variance = powers[:, 1].sum(axis=1) / total
        for units, likelihood in blocks:
            found = powers.reshape(-1, prior.shape[1]) @ likelihood.reshape(len(units), -1).T
            found = found.reshape(len(names), 4, -1)
            moments[:, :2, units] = np.column_stack([mean, variance])[..., None]
            moments[:, 2:, units] = found[:, :3] / found[:, 3:]
    return moments


def _in_steps(outcome: str, candidates: Candidates) -> bool:
    """Whether people differ in it by whole steps. Then ρ holds under the learned prior, however narrow that is."""
    return outcome == "best_cue" or outcome in candidates.mechanisms


def _prior_for(outcome: str, candidates: Candidates, own: Floats, pooled: Floats) -> Floats:
    """The cell's `own` prior or the `pooled` one, with the usual distribution of the parameter that is scored.

    Where people are alike, the learned one is a spike, which draws them together far more than ρ says.
    """
    if outcome == "consistency":  # A cell's own noise would also favour a difference.
        return np.broadcast_to(pooled.mean(axis=0), pooled.shape)
    if _in_steps(outcome, candidates):
        return own
    variants, kind = own.sum(axis=0), candidates.kind
    even = (np.bincount(kind, variants) / np.maximum(np.bincount(kind), 1))[kind]
    return np.asarray(own / np.maximum(variants, TINY) * even)


def _stretched(moments: Floats, cell: Ints, learned: bool) -> tuple[Floats, float]:
    """From each unit's `_moments` to (m − μ)/ρ, and the cells' mean ρ.

    A small cell's ρ is itself uncertain, and its error would pass for an effect. So each is drawn toward the cells'
    mean as far as their differences could be chance. If μ was `learned` from the sample, a shift that all have in
    common is chance too, and only what sets units apart is stretched by their cell's ρ.
    """
    _, variance, shift, square, has = moments
    users = sums(cell, has)
    # A cell that lies far from μ varies more about it than the prior does, and is shrunk the less for that.
    uncertainty = (square - shift**2) / np.maximum(variance, (sums(cell, square) / users)[cell])
    own = 1 - sums(cell, uncertainty) / users
    chance = np.square(uncertainty - (1 - own[cell]) * has).mean() * sums(cell) / users**2
    true = max(own.var(ddof=1) - chance.mean(), 0) if len(own) > 1 else 0
    usual = max(own.mean(), LEAST_RELIABLE)
    reliability = np.maximum(usual + (own - own.mean()) * true / (true + chance + TINY), LEAST_RELIABLE)
    common = shift.sum() / has.sum() if learned else 0
    return common / usual + (shift - common * has) / (reliability * users / sums(cell))[cell], float(usual)


def _priors(fit: Fit) -> list[Floats]:
    """Each cell's, over candidates. Guessing counts as noise, so a cell has its own share of that too."""
    from ...modelling.mixture.shares import expected_shares  # numba is slow to import

    candidates, priors = fit.candidates, []
    mechanisms, rules = expected_shares(fit.evidence, candidates.priors(fit.competing.max(axis=0)))
    guesses = np.equal(candidates.rules, "random")
    for cell, (kinds, competing) in enumerate(zip(fit.population.kinds, fit.competing, strict=True)):
        strategies, guessing = rules * competing * ~guesses, kinds.sum(axis=0) * guesses
        own = guessing + strategies * (1 - guessing.sum()) / max(strategies.sum(), TINY)
        priors.append(fit.population.prior(candidates, cell, np.outer(mechanisms, own)))
    return priors


def _outcomes(fit: Fit, models: Sequence[Model | str]) -> list[dict[str, Floats]]:
    """For each cell, the candidates' values of the outcomes that its trials bear on. Guessers have only consistency."""
    candidates, cells, found = fit.candidates, fit.cells, []
    strategic = np.where(candidates.rule == "random", np.nan, 1)
    conflict, incomplete = np.zeros((2, cells.pattern.max() + 1), bool)
    if candidates.situations:
        conflict = best_cues(candidates) >= 0
        incomplete = np.concatenate([np.isnan(cues).any(axis=(1, 2)) for _, cues in candidates.situations])
    for rows, common in zip(groups_of(fit.group[cells.unit]), _common_traits(fit, models), strict=True):
        own = {name: values for name, values in common.items() if outcome_named(name)}
        if "steepness" in own:
            own["steepness"] = np.log(own["steepness"])
        if not conflict[cells.pattern[rows]].any():
            own.pop("best_cue", None)
        if incomplete[cells.pattern[rows]].any() and len(candidates.mechanisms) > 1:
            own |= {name: candidates.mechanism == name for name in candidates.mechanisms}
        else:
            own = {name: values for name, values in own.items() if not name.startswith("beside_")}
        found.append(
            {name: values if name == "consistency" else values * strategic for name, values in own.items()}
        )
    return found


def _common_traits(fit: Fit, models: Sequence[Model | str]) -> list[dict[str, Floats]]:
    """For each cell, what every candidate would do there on the patterns of all cells together."""
    candidates, cells = fit.candidates, fit.cells
    situations, shown = candidates.situations, sums(cells.pattern, cells.trials)
    situation = np.repeat(np.arange(len(situations)), [len(cues) for _, cues in situations])
    by_group = groups_of(fit.group[cells.unit])
    own = [np.unique(situation[cells.pattern[rows]]) for rows in by_group] if situations else []
    if len(situations) <= 1 or max(map(len, own)) > 1:
        return [traits(candidates, shown)] * len(by_group)

    # Each cell has an environment of its own, in which the patterns of like environments are tried too.
    kinds = [(type(each), cues.shape[1:], has_missing([(each, cues)])) for each, cues in situations]
    pooled, weights = [], []
    for (environment, _), kind in zip(situations, kinds, strict=True):
        alike = [number for number, other in enumerate(kinds) if other == kind]
        cues = np.concatenate([situations[each][1] for each in alike])
        kept = slice(None, None, len(cues) // MOST_PATTERNS + 1)
        pooled.append((environment, cues[kept]))
        weights.append(shown[np.isin(situation, alike)][kept])
    everywhere = Candidates.of(Repertoire.of(models, pooled), infers=len(candidates.mechanisms) > 1)
    place = np.repeat(np.arange(len(pooled)), list(map(len, weights)))
    found = [traits(everywhere, np.concatenate(weights) * (place == number)) for number in range(len(pooled))]
    return [found[numbers[0]] for numbers in own]
