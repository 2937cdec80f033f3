"""A model is an inference mechanism × an integration rule."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .arrays import MOST_OPTIONS, Floats
from .environment import Environment
from .errors import ModelError
from .graded import graded
from .mechanisms import MECHANISMS, Between, Mechanism, base_rate, between, discrimination_rate, neutral
from .parameters import Fittable, Parameter, Rule
from .prediction import Prediction, checked
from .rules import DELTA, FURTHER_RULES, RULES, Delta, fitted_pcs, pcs, ttb, wadd

FITTABLE = (DELTA, graded, fitted_pcs)
NAMED_MECHANISMS: tuple[Mechanism, ...] = (*MECHANISMS, neutral, between)
NAMED_RULES: tuple[Rule, ...] = (*RULES, *FURTHER_RULES, *FITTABLE)


@dataclass(frozen=True)
class Model:
    """A way to fill in missing values and a way to integrate the result. Either may be the user's function.

    >>> Model.named("discrimination_rate+wadd") == Model(discrimination_rate, wadd)
    True
    """

    mechanism: Mechanism
    rule: Rule

    @staticmethod
    def named(name: str) -> "Model":
        """The model of a name such as `base_rate+pcs` or `ignore+delta_0.2`."""
        inference, _, integration = (part.strip() for part in name.lower().partition("+"))
        mechanism, rule = _mechanism(inference), _rule(integration)
        if mechanism is None or rule is None:
            raise ModelError(
                f"There is no model {name!r}. A model is MECHANISM+RULE, as in discrimination_rate+wadd.\n"
                f"Mechanisms: {', '.join(map(_name, NAMED_MECHANISMS))}.\n"
                f"Rules: {', '.join(map(_name, NAMED_RULES))}. "
                "Values fix free parameters, as in delta_0.2 or between_0.5_-1."
            )
        return Model(mechanism, rule)

    @property
    def inference(self) -> str:
        return _name(self.mechanism)

    @property
    def integration(self) -> str:
        return _name(self.rule)

    @property
    def name(self) -> str:
        return f"{self.inference}+{self.integration}"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Those that are free: the rule's, then the mechanism's."""
        of_rule = self.rule.parameters if isinstance(self.rule, Fittable) else ()
        return (*of_rule, *self._place)

    @property
    def _place(self) -> tuple[Parameter, ...]:
        return self.mechanism.parameters if isinstance(self.mechanism, Between) else ()

    def at(self, **values: float) -> "Model":
        """The model with these parameters fixed."""
        mechanism, rule = self.mechanism, self.rule
        if isinstance(mechanism, Between):
            place = {each.name: float(values.pop(each.name)) for each in self._place if each.name in values}
            mechanism = replace(mechanism, **place)
        if isinstance(rule, Fittable):
            rule = rule.at(**values)
        elif values:
            raise ModelError(f"{self.name} has no free parameter {min(values)}.")
        return Model(mechanism, rule)

    def fill(self, cues: Floats, environment: Environment) -> Floats:
        """The `cues`, of shape (pattern, cue, option), with their missing values inferred."""
        count = len(environment.validities)
        if cues.ndim != 3 or cues.shape[1] != count or not 2 <= cues.shape[2] <= MOST_OPTIONS:
            raise ModelError(
                f"With {count} validities, cues need the shape (patterns, {count}, 2 to {MOST_OPTIONS} options); "
                f"these have {cues.shape}."
            )
        if self._place:
            raise ModelError("between needs a place on the square here, as in between_0.5_-1 or model.at(…).")
        filled, incomplete = cues.astype(float), np.isnan(cues).any(axis=(1, 2))
        if incomplete.any():
            filled[incomplete] = self._inferred(filled[incomplete], environment)
        return filled

    def _inferred(self, cues: Floats, environment: Environment) -> Floats:
        """What the mechanism, which may be the user's, makes of incomplete `cues`."""
        missing = np.isnan(cues)
        inferred = np.asarray(self.mechanism(cues, environment))
        if inferred.shape == cues.shape and np.isnan(inferred).any():
            # On a board a whole cue or option may stay closed, which leaves a mechanism nothing to go by.
            blank = missing.all(axis=1, keepdims=True) | missing.all(axis=2, keepdims=True)
            inferred = np.where(blank & np.isnan(inferred), 0.0, inferred)
        if inferred.shape != cues.shape or not np.isfinite(inferred).all():
            raise ModelError(f"{self.inference} must return the cues in their shape, with none missing.")
        return inferred

    def fill_each(self, cues: Floats, environment: Environment, values: Mapping[str, Floats]) -> Floats:
        """`fill` with a further first axis: one row for each place on the square among the `values`, else one."""
        if not (names := [each.name for each in self._place if each.name in values]):
            return self.fill(cues, environment)[None]
        places = (dict(zip(names, row, strict=True)) for row in np.transpose([values[n] for n in names]))
        return np.array([self.at(**place).fill(cues, environment) for place in places])

    def predict(self, cues: Floats, environment: Environment, /, **values: Floats) -> Prediction:
        """Choice, time and confidence for `cues` of shape (pattern, cue, option).

        With one array of `values` for each free parameter, the result has a row for each of their places.
        """
        if values and self._place:
            rows = (dict(zip(values, row, strict=True)) for row in np.transpose(list(values.values())))
            return Prediction.stacked([self.at(**row).predict(cues, environment) for row in rows])
        filled = self.fill(cues, environment)
        if values and isinstance(self.rule, Fittable):
            return self.rule.over(filled, environment, values)
        return checked(self.rule(filled, environment), cues, self.integration)


def _name(part: Mechanism | Rule) -> str:
    if isinstance(part, partial) and not hasattr(part, "__name__"):
        return "_".join([_name(part.func), *map(str, [*part.args, *part.keywords.values()])])
    return (
        part.name if isinstance(part, Fittable | Between) else getattr(part, "__name__", type(part).__name__)
    )


def _fixed_by(name: str, free: Fittable | Between) -> dict[str, float] | None:
    """The values of all parameters in a name such as delta_0.2; None if it is no such name."""
    if not name.startswith(f"{free.name}_"):
        return None
    try:
        values = map(float, name.removeprefix(f"{free.name}_").split("_"))
        return {each.name: value for each, value in zip(free.parameters, values, strict=True)}
    except ValueError:
        return None


def _mechanism(name: str) -> Mechanism | None:
    if place := _fixed_by(name, between):
        if not all(-1 <= value <= 1 for value in place.values()):
            raise ModelError(f"A place on the square lies between -1 and 1, and {name} does not.")
        return Between(**place)
    return next((mechanism for mechanism in NAMED_MECHANISMS if _name(mechanism) == name), None)


def _rule(name: str) -> Rule | None:
    for rule in FITTABLE:
        if fixed := _fixed_by(name, rule):
            return Delta(**fixed) if rule is DELTA else rule.at(**fixed)
    return next((rule for rule in NAMED_RULES if _name(rule) == name), None)


def combine(mechanisms: Iterable[Mechanism] = MECHANISMS, rules: Iterable[Rule] = RULES) -> tuple[Model, ...]:
    """Every mechanism with every rule; by default the 20 models of Jekel et al. (2014)."""
    if callable(mechanisms) or callable(rules):
        raise ModelError("combine takes lists, as in combine([my_mechanism]) or combine(rules=[my_rule]).")
    rules = tuple(rules)
    return tuple(Model(mechanism, rule) for mechanism in mechanisms for rule in rules)


def model_set(wanted: Iterable[Model | str] = ()) -> tuple[Model, ...]:
    """The models that compete. A list that holds none of the paper's 20 is added to them.

    Besides models and their names, it takes a rule (with every mechanism), a mechanism (with the paper's four
    rules), `paper` (the 20) and `further` (the five rules of multinomineq).
    """
    listed = wanted.split(",") if isinstance(wanted, str) else wanted
    models = tuple(dict.fromkeys(model for item in listed for model in _expand(item)))
    if not set(models) & set(combine()):
        models = combine() + models
    for name, count in Counter(model.name for model in models).items():
        if count > 1:
            raise ModelError(f"Two different models are called {name}; give their functions different names.")
    return models


def competing(wanted: Sequence[Model | str], graded: bool) -> tuple[Model, ...]:
    """The models asked for; by default the paper's 20, and on graded cues Δ-inference too."""
    return model_set(wanted or (["delta"] if graded else []))


def _expand(item: Model | str) -> Sequence[Model]:
    if isinstance(item, Model):
        return [item]
    if not isinstance(item, str):
        raise ModelError(f"{item!r} is no model. Make models of a mechanism f with combine([f]).")
    name = item.strip().lower()
    if name in ("paper", "further"):
        return combine(rules=RULES if name == "paper" else FURTHER_RULES)
    if mechanism := _mechanism(name):
        return combine([mechanism])
    if rule := _rule(name):
        return combine(rules=[rule])
    return [Model.named(item)]


def predict_all(models: Sequence[Model], cues: Floats, environment: Environment) -> list[Prediction]:
    """Each model's predictions. Without missing values, each rule is worked out only once."""
    complete = not np.isnan(cues).any()
    known: dict[Model | Rule, Prediction] = {}
    for model in models:
        if (key := model.rule if complete else model) not in known:
            require_symmetry(model, cues, environment)
            known[key] = model.predict(cues, environment)
    return [known[model.rule if complete else model] for model in models]


def require_symmetry(model: Model, cues: Floats, environment: Environment) -> None:
    """Orders of the options are merged everywhere, so a model that favours one label would be fitted wrongly."""
    if _mechanism(model.inference) == model.mechanism and _rule(model.integration) == model.rule:
        return
    trial = model.at(**{each.name: float(each.at(0.4)) for each in model.parameters})
    one, options = trial.predict(cues, environment), range(cues.shape[-1])
    # A swap and a rotation generate every order.
    for order in {(1, 0, *options[2:]), (*options[1:], 0)}:
        other = trial.predict(cues[..., order], environment)
        same_choice = np.allclose(one.chances(0)[:, order], other.chances(0))
        if not same_choice or not np.allclose([one.time, one.confidence], [other.time, other.confidence]):
            raise ModelError(
                f"In {model.name}, swapping A and B must swap the choice and change nothing else."
            )


def indicator(cues: Floats, environment: Environment) -> Floats:
    """Which `cues` are indicator patterns (Jekel et al. 2014); 0 for the others.

    There TTB, WADD and PCS all choose one option with the base rate, and all one other with the discrimination rate.
    The result is +1 if the base rate's option is the earlier (of two, A), else −1.
    """
    predictions = predict_all(combine([base_rate, discrimination_rate], [ttb, wadd, pcs]), cues, environment)
    chosen = np.array([np.where(each.tied == 1, each.best.argmax(axis=-1), np.nan) for each in predictions])
    by_mechanism = chosen.reshape(2, 3, -1)
    unanimous = (by_mechanism == by_mechanism[:, :1]).all(axis=(0, 1))
    return np.where(unanimous, np.sign(by_mechanism[1, 0] - by_mechanism[0, 0]), 0.0)
