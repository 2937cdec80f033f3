"""Instructions, and the introduction to each block. They say only what holds for this participant."""

from collections.abc import Iterator
from dataclasses import replace

from ...stimuli.phases import Context, Stage, TrialPhase
from ...stimuli.phases.phase import Wording, paragraphs, per_cent, slide
from ...stimuli.phases.table import Table, board, face
from ...stimuli.screens import Board, CueRow, Screen, Slide, Value
from ...stimuli.sections.keys import RATES, found
from .control import question, rate_question, understood

_LEGEND_ROWS = 6
_EXAMPLE_OPTIONS = ("lio", "upe", "osa", "eki", "amo", "uvi")


def instructions(context: Context, texts: Wording) -> Iterator[Screen]:
    first = context.blocks[0]
    cues, missing, columns = first.setting.cues, texts.facts["missing"], first.columns
    example = _example(context, first, bool(missing))
    topics = [*found({"graded" if cues.scale else "binary": cues.is_plain, "missing": missing}), *columns]
    task = {
        "task": True,
        "task_confidence": any(
            isinstance(each.phase, TrialPhase) and each.phase.confidence for each in context.stages
        ),
        "task_payment": texts.facts["paid"],
        "task_control": context.study.control_questions and topics,
    }
    slides = [
        replace(_story(texts, first), board=example if _has_example(first) else None),
        *(_legend(context, first) if _has_own_looks(first) else []),
        *_explained(texts, example, columns, columns),
        Slide(texts("task_title"), paragraphs(*map(texts, found(task)))),
    ]
    return understood(context, texts, "game", slides, [question(texts, topic) for topic in topics])


def _has_own_looks(stage: Stage) -> bool:
    """Whether good and bad look different from cue to cue, so that they need a legend."""
    cues = stage.setting.cues
    return len(cues.values) > 1 or cues.own_scales or bool(cues.units)


def _has_example(stage: Stage) -> bool:
    """Where people choose what they like among real features, no invented adviser helps to explain that."""
    return not (stage.setting.cues.preferences and _has_own_looks(stage))


def _story(texts: Wording, block: Stage) -> Slide:
    setting = block.setting
    kind = "game_graded" if setting.cues.scale else "game_binary"
    if setting.cues.scale and _has_own_looks(block):
        kind = "game_scales"
    values = " ".join(
        map(texts, found({kind: _has_example(block), "game_bars": setting.display.ratings == "bars"}))
    )
    is_unknown = "validity" not in block.columns and not setting.cues.preferences
    extras = found({"game_missing": texts.facts["missing"], "game_unknown": is_unknown})
    return Slide(texts("game_title"), paragraphs(texts("game"), values, *map(texts, extras)))


def _news(context: Context, block: Stage, told: Wording) -> list[Slide]:
    """The instructions once more, as far as this block has other words or values than the participant was told."""
    texts, earlier, slides = block.texts, context.before(block), []
    if (story := _story(texts, block)) != _story(told, block):
        example = _example(context, block, bool(texts.facts["missing"]))
        slides.append(replace(story, board=example if _has_example(block) else None))
    if earlier and earlier[-1].setting.cues.values != block.setting.cues.values:
        slides += _legend(context, block)
    tasks = [
        key for key in ("task", "task_confidence", "task_payment") if texts.table[key] != told.table[key]
    ]
    if tasks:
        slides.append(Slide(texts("task_title"), paragraphs(*map(texts, tasks))))
    return slides


def _example(context: Context, stage: Stage, missing: bool) -> Board:
    """Invented cues, whose figures the texts work through. They give away nothing about the study's own."""
    columns, bad, good = stage.columns, -1, 1
    if stage.setting.cues.scale and not _has_own_looks(stage):
        low, high, _ = stage.setting.cues.ends(0)
        bad, good = (round(low + share * (high - low)) for share in (0.2, 0.8))
    options = _EXAMPLE_OPTIONS[: stage.setting.options]
    examples = [("ara", "80", good, bad), ("ebo", "70", good, good), ("imu", "60", None, good)]
    cues = []
    for name, validity, first, others in examples if missing else examples[:2]:
        facts = {"validity": validity, "base_rate": "60", "discrimination_rate": "50"}
        values = tuple(_sample(context, stage, value) for value in [first, *[others] * (len(options) - 1)])
        cues.append(
            CueRow(stage.texts("cue_heading", name=name), tuple(map(facts.__getitem__, columns)), values)
        )
    return board(stage, options, columns, cues)


def _sample(context: Context, stage: Stage, value: float | None) -> Value:
    """Where each cue has words of its own, such as "low" for good, the legend explains them later."""
    if value is not None and _has_own_looks(stage):
        return stage.texts("good" if value > 0 else "bad")
    return face(context, stage, 1, value)


def _explained(texts: Wording, example: Board, columns: list[str], which: list[str]) -> list[Slide]:
    return [
        replace(slide(texts, column), board=replace(example, explained=columns.index(column)))
        for column in which
    ]


def _legend(context: Context, stage: Stage) -> list[Slide]:
    """What good and bad look like in each cue."""
    cues = []
    for cue in Table(context, stage, stage.rows[0]).order:
        worst, best, _ = stage.setting.cues.ends(cue - 1)
        faces = face(context, stage, cue, best), face(context, stage, cue, worst)
        cues.append(CueRow(stage.cue_labels[cue][0], (), faces))
    parts = [cues[start : start + _LEGEND_ROWS] for start in range(0, len(cues), _LEGEND_ROWS)]
    legend = slide(stage.texts, "legend", graded=stage.setting.cues.scale)
    return [replace(legend, board=board(stage, _EXAMPLE_OPTIONS[:2], [], part)) for part in parts]


def introduction(context: Context, block: Stage, told: Wording) -> Iterator[Screen]:
    """It also explains the columns that no earlier block had. `told` are the texts that held until now."""
    assert isinstance(block.phase, TrialPhase)
    texts, first, earlier = block.texts, block.rows[0], context.before(block)
    topic, columns = f"block{first['block']}", block.columns
    which = {"round": block.round, "rounds": context.rounds, "single": context.rounds == 1}
    title = texts("round_title" if block.round else "practice_title", **which)
    if (first.get("repetition") or 1) > 1:
        return understood(
            context, texts, topic, [Slide(title, texts("round_again", trials=len(block.rows)))], []
        )
    known = {column for each in earlier or [block] for column in each.columns}
    new = [column for column in columns if column not in known]
    slides = _news(context, block, told)
    slides += _explained(texts, _example(context, block, missing=False), columns, new)
    questions = [question(texts, column) for column in new]
    parts = [*block.phase.explanation(block), *_rules(block, block.phase, earlier)]
    if block.round:
        previous = next((each for each in reversed(earlier) if each.round), None)
        same = previous is not None and _has_same_cues(previous, block)
        if previous:
            parts.append(texts("round_same_cues" if same else "round_new_cues"))
        if rates := {rate: per_cent(first[rate]) for rate in columns if rate in RATES}:
            stated = [texts(f"round_{rate}", rate=texts.number(value)) for rate, value in rates.items()]
            parts.append("\n".join([texts("round_rates"), *stated]))
        if not same:
            questions += [
                rate_question(context, texts, rate, value) for rate, value in rates.items() if rate not in new
            ]
    return understood(context, texts, topic, [*slides, Slide(title, paragraphs(*parts))], questions)


def _has_same_cues(one: Stage, other: Stage) -> bool:
    first, second = (
        (each.rows[0]["experts"], each.setting.cues.names, each.setting.environment) for each in (one, other)
    )
    return first == second


def _rules(block: Stage, phase: TrialPhase, earlier: list[Stage]) -> list[str]:
    """How a block is played and paid."""
    setting, texts, payoffs = block.setting, block.texts, phase.payoffs(block.setting)
    applying = {
        "round_board": setting.board.closed,
        "round_deadline": setting.deadline,
        "round_no_deadline": not setting.deadline and any(each.setting.deadline for each in earlier),
        "round_paid": payoffs.per_correct,
        "round_opening_cost": setting.board.closed and payoffs.opening_cost,
        "round_timeout_cost": setting.deadline and payoffs.timeout_cost,
    }
    in_view = any(row.get("in_view") for row in block.rows)
    rules = [texts(key, in_view=in_view) for key in found(applying)]
    if keys := [texts(f"key_{key}") if len(key) > 1 else key.upper() for key in setting.display.keys]:
        rules.append(texts("round_keys", left_key=keys[0], right_key=keys[-1], keys=", ".join(keys)))
    elif texts.facts["online"] and not earlier:
        rules.append(texts("online_keyboard"))
    return rules
