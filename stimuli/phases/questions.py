"""Phases of fixed questions: estimates of the rates, and demographics."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

from ...data.sessions.keys import demographic_key, estimate_key
from ..screens import Number, Reply, Screen, Select, Slide, Slider, Typing
from ..sections.conditions import Setting
from ..sections.design import Design
from ..sections.keys import RATES, found
from .block import TrialPhase
from .phase import Context, Phase, QuestionPhase, Stage


class Estimates(QuestionPhase):
    """Asks for the two rates in each round so far."""

    kind: Literal["estimates"]
    each_condition: bool = False

    def is_repeated(self, study: Design) -> bool:
        return self.each_condition

    def problems(self, study: Design, setting: Setting) -> list[str]:
        return found({"kind: graded cues have no rates to estimate": setting.cues.scale})

    def use_of_rates(self, setting: Setting) -> str:
        return "" if setting.cues.scale else "the estimates"

    def problems_after(self, earlier: Sequence[Phase]) -> list[str]:
        rounds = [phase for phase in earlier if isinstance(phase, TrialPhase) and phase.is_round]
        return found({"kind: estimates come after the trials that they are about": not rounds})

    def screens(self, context: Context, stage: Stage) -> Iterator[Screen]:
        for block in context.before(stage):
            texts, first, unit = block.texts, block.rows[0], block.texts("per_cent")
            which = {"round": block.round, "rounds": context.rounds}
            kind = "learning" if block.phase.kind == "test" and texts.facts["feedback"] else block.phase.kind
            for rate in RATES if block.round else ():
                text = texts(f"estimate_{rate}", description=texts(f"estimate_{kind}"), **which)
                yield Screen(
                    estimate_key(first["block"], rate),
                    (Slide(texts("estimate_title", **which), text),),
                    Slider(0, 100, 1, (f"0{unit}", f"100{unit}"), unit),
                    expected=str(round(100 * first[rate])),
                )


class Demographics(QuestionPhase):
    """Age, gender and occupation, each of which may be withheld."""

    kind: Literal["demographics"]

    after_result: ClassVar[bool] = True

    def screens(self, context: Context, stage: Stage) -> Iterator[Screen]:
        texts = stage.texts
        genders = tuple(
            Reply(name, texts(f"gender_{name}")) for name in ("female", "male", "other", "unstated")
        )
        for question, response, withheld in (
            ("age", Number(1, 120, optional=True), ""),
            ("gender", Select(genders), "unstated"),
            ("occupation", Typing(60), ""),
        ):
            slide = Slide(texts("demographics_title"), texts(question))
            yield Screen(demographic_key(question), (slide,), response, expected=withheld)
