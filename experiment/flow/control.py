"""Control questions, and where failing them leads."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...data.sessions.keys import control_key, help_key
from ...stimuli.phases import Context
from ...stimuli.phases.phase import Wording, paragraphs, per_cent, reading, slide
from ...stimuli.screens import Ending, Experimenter, Reply, Screen, Select, Slide
from ...stimuli.sections.keys import RATES
from ..texts import answer_lines

ATTEMPTS = 3


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    replies: list[Reply]
    """The right one first."""


def question(texts: Wording, topic: str) -> Question:
    key = f"control_{topic}"
    wrong = [Reply(f"wrong{i}", line) for i, line in enumerate(answer_lines(texts(f"{key}_wrong")), 1)]
    return Question(topic, texts(key), [Reply("right", texts(f"{key}_right")), *wrong])


def rate_question(context: Context, texts: Wording, rate: str, value: float) -> Question:
    """The wrong answers are the study's other rates, with which this one might be confused."""
    conditions = context.study.conditions
    stated = (getattr(condition, name) for name in (rate, *RATES) for condition in conditions)
    others = [per_cent(share) for share in stated if share is not None]
    figures = list(dict.fromkeys(map(texts.number, [value, *others, 25, 50, 75, 100])))[:4]
    replies = [Reply(figure, figure + texts("per_cent")) for figure in figures]
    return Question(rate, texts(f"control_round_{rate}"), replies)


def understood(
    context: Context, texts: Wording, topic: str, slides: list[Slide], questions: list[Question]
) -> Iterator[Screen]:
    """Slides and questions until all answers are right. After three attempts the experimenter explains.

    Online there is nobody to call. Before the first trial the session ends; later the right answers are shown.
    """
    questions = questions if context.study.control_questions else []
    for attempt in range(1, ATTEMPTS + 1):
        again = [slide(texts, "reread")] if attempt > 1 else []
        button = "continue" if questions else "start"
        yield reading(texts, f"instructions/{topic}/{attempt}", *again, *slides, button=button)
        asked = []
        for number, each in enumerate(questions, 1):
            title = texts("control_title", number=number, count=len(questions), single=len(questions) == 1)
            asked.append(_asked(context, texts, control_key(topic, attempt, each.name), title, each))
            yield replace(asked[-1], reference=tuple(slides))
        if all(context.record.answers[screen.key] == screen.expected for screen in asked):
            return
    record = context.record
    if not record.header.online:
        yield Screen(
            help_key(topic), (slide(texts, "help"),), Experimenter(), texts("help_keys"), expected="explained"
        )
    elif record.rows and record.status != "failed":
        solutions = paragraphs(*(f"{each.text}\n- {each.replies[0].label}" for each in questions))
        yield reading(texts, help_key(topic), Slide(texts("online_solutions_title"), solutions))
    else:
        yield ending(context, texts, slide(texts, "failed"), "failed")


def _asked(context: Context, texts: Wording, key: str, title: str, asked: Question) -> Screen:
    right, *wrong = asked.replies
    if context.record.source == "pilot":
        right = right._replace(label=f"{right.label} {texts('pilot_hint')}")

    def place(reply: Reply) -> bytes:
        """A shuffle that no change in a library's random numbers can alter."""
        return hashlib.sha256(f"{context.record.header.seed} {key} {reply.value}".encode()).digest()

    replies = tuple(sorted([right, *wrong], key=place))
    return Screen(key, (Slide(title, asked.text),), Select(replies), expected=right.value)


def ending(context: Context, texts: Wording, last: Slide, status: str) -> Screen:
    """No screen follows it."""
    if context.record.header.online:
        return Screen("end", (last,), Ending(status), expected="closed", event=status)
    return Screen("end", (last,), Experimenter(), texts("end_keys"), expected="closed", event=status)
