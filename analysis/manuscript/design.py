"""The Design and Materials sections."""

import re

import numpy as np
import pandas as pd

from ...data import cue_array, numbered
from ...stimuli import Study, counterbalancing
from ...stimuli.patterns import spell
from ...stimuli.sections.cues import MISSING_RATES
from ...stimuli.sections.keys import found
from ...stimuli.sections.spelling import BETTER, OPEN
from ..group.conditions import in_order
from ..report.wording import capitalised, percent
from .facts import Method, count, proportion, series, span

MOST_TABLED = 24
RATES = {
    "base_rate": "base rate (the share of positive cue values)",
    "discrimination_rate": "discrimination rate (the share of pairs of options that a cue tells apart)",
}


def design(method: Method, gaps: bool = True) -> list[str]:
    """Without `gaps`, what only the author knows goes unmentioned."""
    conditions, study = method.conditions, method.study
    others = len(study.conditions) - len(conditions) if study else 0
    unused = f"The study had {count(others, 'further condition')}, not analysed here." if others else ""
    if len(conditions) == 1:
        name = f", “{next(iter(method.labels.values()))}”" if others else ""
        return method.paragraphs([f"All trials <belonged|belong> to one condition{name}.", unused])
    sentences = [_crossing(method) if method.design.levels else _conditions(method), unused]
    if differences := _differences(method):
        sentences.append(f"The conditions <differed|differ> in {series(differences)}.")
    elif gaps:
        sentences.append("[[What distinguished the conditions.]]")
    if study:
        sentences += _wordings(method, study) if gaps else []
        sentences += _allocation(method, study, gaps)
    elif gaps:
        sentences.append("[[How participants were assigned to conditions or their orders.]]")
    if not method.is_plan and conditions["participants"].min() < len(method.design.sources):
        sizes = {str(name): count(size) for name, size in conditions["participants"].items()}
        equal = " in each condition" if len(set(sizes.values())) == 1 else ""
        sentences.append(f"The number of participants was {method.by_condition(sizes)}{equal}.")
    return method.paragraphs(sentences)


def _wordings(method: Method, study: Study) -> list[str]:
    """The conditions' own texts, in English if there are such. What a session fills in becomes a gap."""

    def quoted(texts: dict[str, dict[str, str]]) -> str:
        own = texts.get("en") or next(iter(texts.values()), {})
        lines = (" ".join(text.split()).replace("{", "[[").replace("}", "]]") for text in own.values())
        return series(f"“{line}”" for line in lines if line)

    passages = method.where({name: quoted(study.condition(name).texts) for name in method.labels})
    return [
        f"In {names}, the wording <included|includes> {passage}{'' if re.search('[.?!]”$', passage) else '.'}"
        for passage, names in passages.items()
        if names
    ]


def _allocation(method: Method, study: Study, gaps: bool) -> list[str]:
    """Only online is a cell sure to be assigned. In the lab it can be given by hand, as for young and old people."""
    cells, between = counterbalancing(study), len(study.groups) > 1
    balanced = {
        "the order of the conditions": len(study.groups[0]) > 1,
        "the order of the two rates on the screen": len({cell.columns for cell in cells}) > 1,
        "the order of the sets of learning trials": len({cell.learning_sets for cell in cells}) > 1,
    }
    orders, sentences = series(found(balanced)), []
    if orders:
        whose = "Within each group, the" if between else "The"
        own = count(len(cells) // len(study.groups), "cell")
        sentences.append(f"{whose} design <counterbalanced|counterbalances> {orders}, in {own}.")
    if method.design.online == {True}:
        sentences.append(
            "Assignment was not random: In order of arrival, each participant went to the emptiest of the "
            f"design's {count(len(cells), 'cell')}."
        )
    elif between and gaps:
        sentences.append(
            "[[Whether the groups <were|are> filled evenly in order of arrival, as cuelab does by default, or "
            "observed, like age groups.]]"
        )
    return sentences


def _conditions(method: Method) -> str:
    names = series(f"“{label}”" for label in method.labels.values())
    how = f"{method.design.assignment['condition']} participants"
    return f"There <were|are> {count(len(method.labels), 'condition')}, varied {how}: {names}."


def _crossing(method: Method) -> str:
    sizes, parts = [str(len(levels)) for levels in method.design.levels.values()], []
    for column, levels in method.design.levels.items():
        name, named = column.removeprefix("factor_"), series(f"“{label}”" for label in levels.values())
        parts.append(f"{name.replace('_', ' ')} ({named}; {method.design.assignment[column]} participants)")
    if len(parts) == 1:
        return f"The design <had|has> one factor, {parts[0]}."
    return f"A {' × '.join(sizes)} design <crossed|crosses> {series(parts)}."


def _differences(method: Method) -> list[str]:
    varies = method.conditions.nunique(dropna=False) > 1
    sizes = method.design.shapes.groupby("condition")[["options", "cues"]].max().nunique() > 1
    rates_used = bool(method.design.incomplete) or method.conditions["adaptive"].any()
    differs = {
        "the number of options": sizes["options"],
        "the number of cues": sizes["cues"],
        "the cues' validities": varies[numbered(method.conditions, "v")].any(),
        "the base rate": rates_used and varies["base_rate"],
        "the discrimination rate": rates_used and varies["discrimination_rate"],
        "the correlation between the cues": varies["redundancy"],
        "the time allowed for a choice": varies["deadline"],
    }
    if study := method.study:
        settings = [study.setting(condition) for condition in study.conditions]
        others: dict[str, list[object]] = {
            "the number of missing values": [each.cues.missing for each in settings],
            "how often values <were|are> missing": [
                each.cues.model_dump(include=set(MISSING_RATES)) for each in settings
            ],
            "which option the feedback <called|calls> better": [
                [pattern.better for pattern in each.stated if pattern.better] for each in settings
            ],
            "the number of cells that <could|can> be opened": [each.board.limit for each in settings],
            "the display": [
                (each.display, each.board.opens, each.board.stays_open, each.cues.names, each.cues.values)
                for each in settings
            ],
            "the payoffs": [each.payment for each in settings],
            "the wording": [each.texts for each in settings],
        }
        differs |= {name: any(value != values[0] for value in values) for name, values in others.items()}
    return found(differs)


def materials(method: Method) -> list[str]:
    """What the trials show of the cues and their patterns; for another lab's log, that is all that is known."""
    if not method.design.has_cues:
        types = method.each_condition(lambda own: count(len(own), "type"), method.design.patterns)
        return method.paragraphs(
            [f"The log holds no cue values. Its trials fall into {types}.", _amount(method)]
        )
    return method.paragraphs(
        [*_cues(method), _validities(method), _missing(method), *_rates(method)],
        [*_patterns(method), _amount(method)],
    )


def _cues(method: Method) -> list[str]:
    facts = method.design
    kind = "graded cue" if facts.graded else "binary cue"

    def shape(own: pd.DataFrame) -> str:
        among = "between" if own["options"].max() == 2 else "among"
        return f"{among} {span(own['options'], 'option')} described by {span(own['cues'], kind)}"

    sentences = [f"In each trial, participants <chose|choose> {method.each_condition(shape, facts.shapes)}."]
    if facts.cue_scales:
        ranges = series(f"{low:g} to {high:g} for cue {cue}" for cue, (low, high) in facts.cue_scales.items())
        sentences.append(f"Cues were put on one scale from their own ranges ({ranges}).")
    elif method.study and (cues := method.study.cues).own_scales:
        ends = (cues.ends(cue) for cue in range(cues.count))
        ranges = series(
            f"{worst:g} to {best:g} for {facts.cue_name(cue)}" for cue, (worst, best, _) in enumerate(ends)
        )
        sentences.append(f"From worst to best, the cues' scales <ran|run> from {ranges}.")
    elif facts.graded and facts.scale:
        sentences.append(f"Cue values <were|are> ratings from {facts.scale[0]:g} to {facts.scale[1]:g}.")
    if facts.reversed_cues:
        turned = series(f"cue {cue}" for cue in facts.reversed_cues)
        sentences.append(f"The values of {turned} were reversed, because lower was better.")
    return sentences


def _validities(method: Method) -> str:
    def validities(own: pd.DataFrame) -> str:
        sets = own.drop(columns="condition").dropna(axis=1, how="all")
        if len(sets) > 1:
            return f"between {proportion(sets.min().min())} and {proportion(sets.max().max())}, varying over trials"
        return series(map(proportion, sets.iloc[0]))

    if method.design.preferences:
        return "The choices <were|are> a matter of preference: No option <was|is> the right one."
    stated = method.each_condition(validities, method.design.validities)
    if method.study:
        nominally = "nominally " if _marks(method, BETTER) else ""  # Fixed feedback need not follow them.
        return f"The cues' validities <were|are> {nominally}{stated}."
    return f"In the order of the log's columns, the cues' validities were taken to be {stated}."


def _missing(method: Method) -> str:
    def missing(own: pd.DataFrame) -> str:
        counts = own["missing"]
        if method.study and method.is_plan and method.conditions["adaptive"].any():
            counts = pd.Series([method.study.setting(own["condition"].iloc[0]).cues.missing])
        if counts.min() == 0 < counts.max():
            share = percent(own.loc[counts > 0, "trials"].sum() / own["trials"].sum())
            return f"up to {count(counts.max(), 'missing value')} ({share} of trials <had|have> any)"
        return span(counts, "missing value")

    stated = method.each_condition(missing, method.design.shapes)
    if stated == count(0, "missing value"):
        return "No cue value <was|is> missing."
    return f"Each pattern <had|has> {stated}."


def _rates(method: Method) -> list[str]:
    """The two rates bear only on missing values, and are stated only where there are some."""
    facts, conditions = method.design, method.conditions
    if facts.graded:
        names = {"redundancy": "correlation between any two cues"}
    else:
        names = RATES
        if not conditions["adaptive"].any():
            conditions = conditions[conditions.index.isin(list(facts.incomplete))]
    verb = "was taken to be"
    if method.study:  # Only random trials follow the rates.
        is_drawn = all(phase.trials and not (phase.repeats or phase.adaptive) for phase in method.study.tests)
        verb = "<was|is>" if is_drawn else "<was|is> nominally"
    sentences = []
    for column, name in names.items():
        if len(known := conditions[column].dropna()):
            values = method.by_condition({str(where): proportion(value) for where, value in known.items()})
            sentences.append(f"The {name} {verb} {values}.")
    return sentences


def _patterns(method: Method) -> list[str]:
    if method.conditions["adaptive"].any():
        return ["Patterns <were|are> chosen adaptively for each participant, from their choices so far."]
    apart, counts = "Apart from the order of the options", method.design.patterns.groupby("condition").size()
    if method.study and _marks(method, OPEN):
        apart = "Counting which cells <were|are> open"
        counts = pd.Series({name: len(method.study.condition(name).patterns) for name in method.labels})
    stated = method.by_condition({str(name): count(size, "cue pattern") for name, size in counts.items()})
    if len(method.conditions) == 1:
        return [f"{apart}, there <were|are> {stated}."]
    same = "the same" if method.design.same_patterns else "not the same"
    each = "" if method.design.same_patterns or counts.nunique() > 1 else " in each condition"
    return [f"{apart}, there <were|are> {stated}{each}.", f"They <were|are> {same} in all conditions."]


def _marks(method: Method, mark: str) -> bool:
    """Whether any of the study's patterns has this mark."""
    conditions = method.study.conditions if method.study else ()
    return any(mark in pattern for condition in conditions for pattern in condition.patterns)


def _amount(method: Method) -> str:
    lengths = method.design.lengths.reset_index(name="trials")
    stated = method.each_condition(lambda own: span(own["trials"], "trial"), lengths)
    within = len(lengths) > len(method.design.sources)
    each = " in each condition" if within and " in " not in stated else ""
    if method.is_plan:
        most = "at most " if method.study and any(phase.stops_early for phase in method.study.tests) else ""
        return f"A participant contributes {most}{stated}{each} to the analysis."
    if method.study:
        return f"Each participant had {stated} with these patterns{each}."
    return f"For each participant, the log holds {stated} with these patterns{each}."


def pattern_table(method: Method) -> tuple[list[str], list[list[str]], str, str] | None:
    """The header, rows, title and note of a table of the patterns, where they are few."""
    facts = method.design
    if not facts.has_cues or method.conditions["adaptive"].any() or _marks(method, OPEN):
        return None
    shared = facts.same_patterns
    examples = facts.patterns.drop_duplicates("pattern") if shared else facts.patterns
    if len(examples) > MOST_TABLED:
        return None
    examples = examples.assign(
        number=pd.to_numeric(examples.reindex(columns=["type"])["type"], errors="coerce")
    )
    examples = examples.sort_values("number", kind="stable")
    if not shared:
        examples = in_order(examples, method.conditions)
    cues = cue_array(examples)
    names = (capitalised(facts.cue_name(cue)).strip("“”") for cue in range(cues.shape[1]))
    header = ["Pattern", *(name.replace("Cue ", "Cue\u00a0") for name in names)]
    rows = [[str(number), *_pairs(pattern, facts.graded)] for number, pattern in enumerate(cues, 1)]
    if not shared:
        header.insert(0, "Condition")
        numbers = examples.groupby("condition").cumcount() + 1
        rows = [
            [method.labels[name] if number == 1 else "", str(number), *row[1:]]
            for name, number, row in zip(examples["condition"], numbers, rows, strict=True)
        ]
    note = "Each cell gives the cue's value for each option in turn."
    if np.isnan(cues).any():
        note += " A question mark stands for a missing value."
    return header, rows, "Cue patterns", note


def _pairs(pattern: np.ndarray, graded: bool) -> list[str]:
    pairs = spell(pattern, graded).replace("-", "−").split()
    return pairs if graded else ["\u00a0".join(pair) for pair in pairs]
