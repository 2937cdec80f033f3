"""The competing models, with what each predicts for each pattern."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Bools, Ints, row_codes
from ..environment import GradedEnvironment
from ..errors import InapplicableError, ModelError
from ..mechanisms import MECHANISMS, Mechanism
from ..model import Model, competing, predict_all, require_symmetry
from ..parameters import Rule
from ..prediction import Prediction
from ..rules import DELTA, saturated
from .free import FreeModel, Situations, has_missing
from .steps import DeltaSearch

Predictor = Prediction | DeltaSearch | FreeModel
"""A model's predictions: fixed, for any Δ, or for any values of other free parameters."""


@dataclass(frozen=True)
class Strategy:
    """A model, with its predictions for the patterns of a data set."""

    name: str
    inference: str
    integration: str
    predicts: Predictor
    saturated: bool = False
    absent: Bools | None = None
    """The patterns of environments in which it does not compete."""


@dataclass(frozen=True)
class Repertoire:
    """The strategies that compete for a data set."""

    strategies: list[Strategy]
    searches: dict[str, DeltaSearch] = field(default_factory=dict)
    """By inference mechanism, whether or not Δ-inference competes."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The rules that are not defined in these environments, and why."""
    situations: Situations = ()
    mechanisms: dict[str, Mechanism] = field(default_factory=dict)
    rules: dict[str, Rule] = field(default_factory=dict)

    @staticmethod
    def of(wanted: Sequence[Model | str], situations: Situations) -> "Repertoire":
        """The `wanted` models, as `competing` takes them, on the patterns of the `situations`."""
        complete = not has_missing(situations)
        predictors: dict[Model, Predictor] = {}

        def predictor(model: Model) -> Predictor:
            # With nothing to fill in, one mechanism does the work for all.
            model = Model(MECHANISMS[0], model.rule) if complete else model
            if model not in predictors:
                predictors[model] = predictor_of(model, situations)
            return predictors[model]

        sizes = [len(cues) for _, cues in situations]
        graded = np.repeat([isinstance(each, GradedEnvironment) for each, _ in situations], sizes)
        models, everywhere = competing(wanted, bool(graded.any())), competing(wanted, bool(graded.all()))
        strategies, left_out = [], {}
        for model in models:
            absent = None if model in everywhere else ~graded
            try:
                names = model.name, model.inference, model.integration
                strategies.append(Strategy(*names, predictor(model), model.rule is saturated, absent))
            except InapplicableError as reason:
                left_out[model.integration] = str(reason)
        users = [Model(each, DELTA) for each in dict.fromkeys([*MECHANISMS, *(m.mechanism for m in models)])]
        searches = {
            user.inference: found for user in users if isinstance(found := predictor(user), DeltaSearch)
        }
        mechanisms = {model.inference: model.mechanism for model in models}
        rules = {model.integration: model.rule for model in models}
        if not strategies:
            raise ModelError(f"No model applies to these trials: {'; '.join(left_out.values())}.")
        return Repertoire(strategies, searches, left_out, situations, mechanisms, rules)

    @property
    def pattern_situations(self) -> Ints:
        """For each pattern, its place in `situations`."""
        return np.repeat(np.arange(len(self.situations)), [len(cues) for _, cues in self.situations])

    @property
    def pattern_shapes(self) -> Ints:
        """For each pattern, its numbers of cues and of options."""
        return np.array([cues.shape[1:] for _, cues in self.situations])[self.pattern_situations]

    def alike(self) -> Ints:
        """Numbers the patterns, with one number for those on which each model has the same choice and error rate."""
        fixed = [each.predicts for each in self.strategies if isinstance(each.predicts, Prediction)]
        levels = [each.difficulty.round(9) for each in fixed if each.difficulty is not None]
        return row_codes(*(option for each in fixed for option in each.best.T), *levels)[0]


def predictor_of(model: Model, situations: Situations) -> Predictor:
    if model.parameters == DELTA.parameters:
        return _search(model, situations)
    if not model.parameters:
        parts = [predict_all([model], cues, environment)[0] for environment, cues in situations]
        return Prediction.joined(parts)
    for environment, cues in situations:
        require_symmetry(model, cues, environment)
    return FreeModel(model, situations)


def _search(model: Model, situations: Situations) -> DeltaSearch:
    count, options = np.max([cues.shape[1:] for _, cues in situations], axis=0)
    values = np.full((sum(len(cues) for _, cues in situations), count, options), np.nan)
    validities, start = values[..., 0].copy(), 0
    for environment, cues in situations:
        place = np.s_[start : start + len(cues), : cues.shape[1]]
        values[place][..., : cues.shape[2]] = model.fill(cues, environment)[:, environment.search_order]
        validities[place] = environment.search_validities
        start += len(cues)
    return DeltaSearch(values, validities)
