"""The conditions of a study, and which of them are compared."""

from itertools import combinations, compress, product

import numpy as np
import pandas as pd

from ...data import cue_array, numbered
from ...data.trials import with_defaults
from ...modelling.arrays import Ints, row_codes
from ...stimuli.situations import distinct_trials
from ..classification.names import CASE as CASE

RATES = ["base_rate", "discrimination_rate"]
ADAPTIVE = "the trials were chosen adaptively, so each participant saw other patterns"

Pairs = list[tuple[str, str]]


def describe_conditions(trials: pd.DataFrame) -> pd.DataFrame:
    """One row a condition, from the one that most favours the base rate to the one that least does.

    `rate_contrast` is how much further from .5 the discrimination rate is than the base rate. `matching` is the
    mechanism that the paper expects there: the one whose rate is further from .5, or "" where neither is. Then come
    `label`, `adaptive`, `redundancy`, `deadline`, the validities `v1`… and any `factor_NAME`. What varies is empty.
    """
    numbers = [*RATES, "redundancy", "deadline", *numbered(trials, "v")]
    texts = ["condition_label", *factors(trials)]
    trials = with_defaults(trials.filter([*CASE, *numbers, *texts, "adaptive"]))
    groups = trials.reindex(columns=[*CASE, *numbers, *texts, "adaptive"]).groupby("condition")
    # A mean of varying rates would let a blank answer decide the direction of a one-tailed test.
    least, named = groups[numbers].min().astype(float), groups[texts].first()
    constant = least.where(least == groups[numbers].max().astype(float)).round(9)
    table = constant[RATES].copy()
    table.insert(0, "participants", groups["participant"].nunique())
    table["rate_contrast"] = (
        (table["discrimination_rate"] - 0.5).abs() - (table["base_rate"] - 0.5).abs()
    ).round(6)
    table["matching"] = np.select([table["rate_contrast"] < 0, table["rate_contrast"] > 0], RATES, "")
    labels = named.pop("condition_label").astype(object).fillna("")
    table["label"] = labels.where(labels != "", table.index.astype(str))
    table["adaptive"] = groups["adaptive"].max().isin([1])
    return table.join([constant.drop(columns=RATES), named]).sort_values("rate_contrast", kind="stable")


def labels(conditions: pd.DataFrame) -> dict[str, str]:
    """Each condition's name for a reader. Labels that coincide give way to the names."""
    names, stated = conditions.index.to_series().astype(str), conditions["label"]
    stated = stated.where(stated != names, names.str.replace("_", " ").str.strip())
    return dict(zip(conditions.index, stated.where(~stated.duplicated(keep=False), names), strict=True))


def factors(table: pd.DataFrame) -> list[str]:
    """The columns that hold a level of a crossed factor."""
    return [name for name in table.columns if str(name).startswith("factor_")]


def comparable_pairs(conditions: pd.DataFrame) -> Pairs:
    """All pairs of conditions; of crossed factors, those that differ in one, so that a difference has one cause."""
    return _closest(list(combinations(conditions.index, 2)), conditions[factors(conditions)])


def planned_pairs(conditions: pd.DataFrame) -> tuple[Pairs, bool]:
    """The pairs for the paper's hypotheses, and whether the first of each is the one that favours the base rate.

    As in the paper, the extremes of `rate_contrast` are compared, here with all else as equal as the design allows.
    Conditions that do not differ in `rate_contrast` give their `comparable_pairs`.
    """
    contrast = conditions["rate_contrast"]
    if contrast.nunique() <= 1:
        return comparable_pairs(conditions), False
    extremes = list(
        product(contrast.index[contrast == contrast.min()], contrast.index[contrast == contrast.max()])
    )
    return _closest(extremes, _besides_rates(conditions)), True


def differ_only_in_rates(conditions: pd.DataFrame) -> bool:
    """As the paper's conditions do. A single factor is only another name for the condition."""
    others = _besides_rates(conditions).drop(columns=factors(conditions))
    return len(factors(conditions)) <= 1 and bool((others.nunique(dropna=False) <= 1).all())


def _besides_rates(conditions: pd.DataFrame) -> pd.DataFrame:
    return conditions.filter(["deadline", *numbered(conditions, "v"), *factors(conditions)])


def _closest(pairs: Pairs, properties: pd.DataFrame) -> Pairs:
    """The pairs that differ in the fewest properties."""
    if properties.empty or not pairs:
        return pairs
    codes = properties.apply(lambda column: pd.factorize(column)[0])
    first, second = (codes.loc[list(side)].to_numpy() for side in zip(*pairs, strict=True))
    differences = (first != second).sum(axis=1)
    return list(compress(pairs, differences == differences.min()))


def pattern_codes(trials: pd.DataFrame) -> Ints:
    """A number for each trial's pattern, whichever option is called A. Without cue columns, for its type."""
    if not numbered(trials, "a"):
        return pd.factorize(trials.reindex(columns=["type"])["type"])[0]
    examples, trial = distinct_trials(trials)
    options = cue_array(examples).transpose(2, 0, 1)
    codes = row_codes(*np.vstack(list(options)).T)[0].reshape(len(options), -1)
    return row_codes(*np.sort(codes, axis=0))[0][trial]


def same_patterns(trials: pd.DataFrame) -> bool:
    """Whether all conditions showed the same patterns. Pass the classified trials."""
    shown = with_defaults(trials)[["condition"]].assign(pattern=pattern_codes(trials)).drop_duplicates()
    return len(shown) == shown["condition"].nunique() * shown["pattern"].nunique()


def confound(trials: pd.DataFrame) -> str:
    """Why no finding may rest on the paper's tests between conditions, or "" if one may.

    People err more where the options are close, and those tests read a difference in difficulty as one in strategy.
    """
    conditions = describe_conditions(trials)
    if len(conditions) < 2:
        return ""
    if conditions["adaptive"].any():
        return ADAPTIVE
    if not same_patterns(trials):
        return "the conditions showed different patterns"
    if (conditions[numbered(conditions, "v")].nunique(dropna=False) > 1).any():
        return "the conditions had different validities, which changes how hard the patterns are"
    return ""


def in_order(table: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    """A table's rows in the order of the conditions."""
    positions = conditions.index.get_indexer(pd.Index(table["condition"]))
    return table.take(np.argsort(positions, kind="stable")).reset_index(drop=True)
