"""A lab's own questions: ratings, choices, numbers and text, with attention checks and scores."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...data.sessions.keys import item_key
from ...data.sessions.record import cell_text
from ..screens import Number, Rating, Reply, Screen, Select, Slide, Typing
from ..sections.conditions import Condition, Setting
from ..sections.design import Design
from ..sections.keys import Identifier, Label, Prose, Section, Words, found, in_language
from .phase import Context, Phase, QuestionPhase, Stage, paragraphs

Points = Annotated[int, Field(ge=2, le=11, strict=True)]
Bound = Annotated[float, Field(gt=-1e9, lt=1e9, strict=True)]
LONGEST_TEXT = 200


class Item(Section):
    """A rating, unless it has choices, a range or free text."""

    text: Prose
    name: Identifier | None = None
    points: Points | None = None
    ends: tuple[Label, Label] | None = None
    choices: Annotated[tuple[Label, ...], Field(max_length=7)] = ()
    range: tuple[Bound, Bound] | None = None
    decimals: bool = False
    free_text: bool = False
    optional: bool = False
    reversed: bool = False
    score: Identifier | None = None
    """The score that it counts towards, if not the questionnaire's own."""
    expect: str | Bound | None = None
    """Makes it an attention check."""

    @model_validator(mode="before")
    @classmethod
    def _only_a_text(cls, item: object) -> object:
        return {"text": item} if isinstance(item, str) else item

    @property
    def is_rating(self) -> bool:
        return not (self.choices or self.range or self.free_text)

    @property
    def expected(self) -> str:
        return cell_text(self.expect)

    def is_passed_by(self, answer: str) -> bool:
        if self.range and answer:
            return float(answer) == float(self.expected)
        return answer.strip().casefold() == self.expected.casefold()

    def problems(self) -> list[str]:
        low, high = self.range or (0, 1)
        return found(
            {
                "choices: an item has choices, a range or free_text, but only one": (
                    sum(map(bool, (self.choices, self.range, self.free_text))) > 1
                ),
                "choices: give two or more that differ": (
                    self.choices and len(set(map(in_language, self.choices))) < max(len(self.choices), 2)
                ),
                "range: give the lowest number first, then a higher one": low >= high,
                "range: needs decimals = true, or whole numbers": not self.decimals and (low % 1 or high % 1),
                "decimals: needs a range": self.decimals and not self.range,
                "points: only a rating has points and ends": (self.points or self.ends)
                and not self.is_rating,
                "optional: only numbers and free text can be left empty": (
                    self.optional and not (self.range or self.free_text)
                ),
                "score: free text and attention checks count towards none": (
                    (self.score or self.reversed) and (self.free_text or self.expect is not None)
                ),
                "reversed: needs the score that the item counts towards": (
                    self.reversed and not self.is_rating and not self.score
                ),
            }
        )


class Questionnaire(QuestionPhase):
    kind: Literal["questionnaire"]
    name: Identifier
    title: Label | None = None
    text: Prose | None = None
    """Stands above each item."""
    points: Points = 7
    ends: tuple[Label, Label] | None = None
    each_condition: bool = False
    items: Annotated[tuple[Item, ...], Field(min_length=1, max_length=200)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.named) < len(self.items):
            raise ValueError("items: two have the same name")
        for number, item in enumerate(self.items, 1):
            problems = item.problems()
            if not problems and item.expect is not None and not self._response(item).accepts(item.expected):
                problems = [f"expect: {item.expected!r} is not among the possible answers"]
            for problem in problems:
                raise ValueError(f"items[{number}].{problem}")
        return self

    def is_repeated(self, study: Design) -> bool:
        return self.each_condition

    @property
    def named(self) -> dict[str, Item]:
        """An item without a name goes by its number."""
        return {item.name or str(number): item for number, item in enumerate(self.items, 1)}

    @property
    def scores(self) -> dict[str, list[str]]:
        """The names of the items in each score."""
        scores: dict[str, list[str]] = {}
        for name, item in self.named.items():
            if item.score or (item.is_rating and item.expect is None):
                scores.setdefault(item.score or self.name, []).append(name)
        return scores

    def suffix(self, study: Design, condition: Condition) -> str:
        """What tells its repetitions apart. It names only what varies within a person, so all share their columns."""
        if not self.each_condition or study.assignment == "between":
            return ""
        within = [condition.levels[each.name] for each in study.factors if each.assignment == "within"]
        return "_" + "_".join(within or [condition.name])

    def problems_after(self, earlier: Sequence[Phase]) -> list[str]:
        others = [phase for phase in earlier if isinstance(phase, Questionnaire)]
        taken = {name for other in others for name in (other.name, *other.scores)}
        return [f"name: {name} is used by two questionnaires" for name in taken & {self.name, *self.scores}]

    def wording(self, setting: Setting) -> list[Words]:
        items = [words for item in self.items for words in (item.text, *item.choices, *(item.ends or ()))]
        return [self.title or "", self.text or "", *(self.ends or ()), *items]

    def _response(self, item: Item, stage: Stage | None = None) -> Rating | Select | Number | Typing:
        own = stage.texts.own if stage else in_language
        if item.choices:
            return Select(tuple(Reply(in_language(choice), own(choice)) for choice in item.choices))
        if item.range:
            return Number(*item.range, whole=not item.decimals, optional=item.optional)
        if item.free_text:
            return Typing(LONGEST_TEXT, optional=item.optional)
        usual = (stage.texts("rating_low"), stage.texts("rating_high")) if stage else ("", "")
        low, high = item.ends or self.ends or usual
        points = map(str, range(1, (item.points or self.points) + 1))
        return Rating(tuple(Reply(point, point) for point in points), (own(low), own(high)))

    def screens(self, context: Context, stage: Stage) -> Iterator[Screen]:
        suffix = self.suffix(context.study, stage.setting.condition)
        answers = {}
        for number, (name, item) in enumerate(self.named.items(), 1):
            key = item_key(self.name + suffix, name, free_text=item.free_text)
            yield self._screen(stage, key, number, item)
            answers[name] = context.record.answers[key]
            if item.expect is not None and not item.is_passed_by(answers[name]):
                context.note("inattentive", key)
        for score, names in self.scores.items():
            if values := [self._value(self.named[name], answers[name]) for name in names if answers[name]]:
                context.note("scored", score + suffix, cell_text(round(fmean(values), 6)))

    def _screen(self, stage: Stage, key: str, number: int, item: Item) -> Screen:
        texts, response = stage.texts, self._response(item, stage)
        heading = texts.own(self.title) if self.title else texts("questionnaire_title")
        title = texts("item_title", title=heading, number=number, count=len(self.items))
        parts = [texts.own(words) for words in (self.text, item.text) if words]
        if item.range:
            low, high = map(texts.number, item.range)
            parts.append(
                texts(
                    "number_hint", lowest=low, highest=high, whole=not item.decimals, optional=item.optional
                )
            )
        return Screen(key, (Slide(title, paragraphs(*parts)),), response, expected=item.expected)

    def scale(self, item: Item) -> tuple[float, float]:
        """The lowest and the highest that an answer can count."""
        return item.range or (1, len(item.choices) or item.points or self.points)

    def _value(self, item: Item, answer: str) -> float:
        """A choice counts as its place in the list."""
        low, high = self.scale(item)
        value = [*map(in_language, item.choices)].index(answer) + 1.0 if item.choices else float(answer)
        return low + high - value if item.reversed else value
