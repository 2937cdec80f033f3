"""A study: everything that a study file says, checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple, Self

from pydantic import Field, ValidationInfo, model_validator

from ..modelling import MEASURES, Environment, ModelError
from ..modelling.arrays import Floats
from .hypothesis import Hypothesis
from .phases import AnyPhase, Learning, Phase, Test, TrialPhase
from .phases.questionnaire import Questionnaire
from .sections.conditions import Condition, Setting
from .sections.cues import MISSING_NOT_AT_RANDOM, MISSING_RATES
from .sections.design import Design
from .sections.keys import MOST_TRIALS, Section, found, is_picture
from .sections.spelling import BETTER, OPEN

FORMAT = 3
_MEANINGS = {
    "base_rate": "the share of + among the values, such as 0.5",
    "discrimination_rate": "the share of pairs of options that differ on a cue, such as 0.5",
    "redundancy": "the correlation between any two cues, such as 0.0",
}
Return = Annotated[str, Field(max_length=2_000)]
"""Where somebody goes back to the recruiter: an address, in which {participant} is filled in, or a code."""


class Online(Section):
    participants: Annotated[int, Field(ge=1, strict=True)] | None = None
    release_after: Annotated[float, Field(gt=0, strict=True)] = 30
    """Minutes of silence, after which somebody's slot is given out again."""
    id_parameter: Annotated[str, Field(max_length=60)] = ""
    phones: bool = False
    """Whether a phone may take part, on whose screen the table is small."""
    finished: Return = ""
    declined: Return = ""
    failed: Return = ""
    full: Return = ""
    refused: Return = ""
    """For a phone, or somebody who has taken part before. Without it, `declined` or else `full` is used."""


class Questions(NamedTuple):
    """Which of the built-in questions a study asks."""

    control: bool
    estimates: bool
    demographics: bool


class Study(Design):
    phases: Annotated[tuple[AnyPhase, ...], Field(max_length=40)]
    online: Online = Online()
    hypothesis: Hypothesis | None = None

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        with_patterns = not (info.context or {}).get("without_patterns")
        problems = self._design_problems() + found(
            {"phases: a study needs a test or a learning phase": not self.tests}
        )
        problems = problems or [
            *self._setting_problems(with_patterns),
            *self._session_problems(),
            *self._idle_missing_rates(),
            *self._hypothesis_problems(),
        ]
        if problems:
            raise ValueError("\n".join(dict.fromkeys(problems)))
        return self

    def _hypothesis_problems(self) -> list[str]:
        if not self.hypothesis:
            return []
        factors = {factor.name: [level.name for level in factor.levels] for factor in self.factors}
        factors["condition"] = [condition.name for condition in self.conditions]
        others = ["block", "repetition", "session"]
        for condition in self.conditions:
            for phase in self.phases:
                if isinstance(phase, Questionnaire):
                    others += [score + phase.suffix(self, condition) for score in phase.scores]
        if self.questions.demographics:
            others += ["age", "gender"]
        return [f"hypothesis.{problem}" for problem in self.hypothesis.problems(factors, others)]

    def _setting_problems(self, with_patterns: bool) -> Iterator[str]:
        for condition in self.conditions:
            for number, phase in enumerate(self.phases, 1):
                setting = self.setting(condition, phase)
                problems = setting.problems()
                if not problems and phase.repeats and with_patterns:
                    problems = setting.pattern_problems()
                problems = problems or self._lacking_rates(setting, with_patterns)
                for problem in problems:
                    key = re.split(r"\W", problem)[0]
                    if getattr(phase, key, None):
                        yield f"phases[{number}].{problem}"
                    else:
                        yield (self.where(condition) if self._is_own(condition, key) else "") + problem
                problems = phase.problems(self, setting) + phase.problems_after(self.phases[: number - 1])
                yield from (f"phases[{number}].{problem}" for problem in problems)
                for name in (name for pair in setting.cues.values for name in pair if is_picture(name)):
                    if name not in self.pictures:
                        yield f"cues.values: the picture {name} has not been loaded"

    def _lacking_rates(self, setting: Setting, with_patterns: bool) -> list[str]:
        use = self.use_of_rates(setting.condition) or ("" if with_patterns else "the selection of patterns")
        lacking = [key for key in setting.rate_keys if getattr(setting.condition, key) is None]
        return [f"{key}: is needed for {use}; it is {_MEANINGS[key]}" for key in lacking if use]

    def _idle_missing_rates(self) -> list[str]:
        """Patterns keep their own gaps, so a manipulation by such a rate would silently be none."""
        blocks = [block for group in self.groups for block in self._blocks(group)]
        idle = []
        for key in MISSING_RATES:
            phases = [phase for phase, setting in blocks if getattr(setting.cues, key) is not None]
            if phases and not any(phase.draws for phase in phases):
                idle.append(f"cues.{key}: is for random trials, and there are none; in a pattern, write ?")
        return idle

    def _session_problems(self) -> list[str]:
        sessions = [self._blocks(group) for group in self.groups]
        trials = max(sum(phase.length(setting) for phase, setting in session) for session in sessions)
        blocks = [block for session in sessions for block in session]
        settings = [setting for _, setting in blocks]
        payoffs = [phase.payoffs(setting) for phase, setting in blocks]
        no_board = not any(setting.board.closed for setting in settings)
        bonus = self.payment.bonus
        return found(
            {
                "board.stays_open: no phase has a board; set board.opens": (
                    no_board and not all(setting.board.stays_open for setting in settings)
                ),
                "board.limit: no phase has a board; set board.opens": (
                    no_board and any(setting.board.limit for setting in settings)
                ),
                f"patterns: a {OPEN} leaves a cell open, but no phase has a board; set board.opens": (
                    no_board and any(OPEN in "".join(each.patterns) for each in self.conditions)
                ),
                f"patterns: they name the better option after {BETTER}, but no phase shows them with feedback": (
                    any(BETTER in "".join(each.patterns) for each in self.conditions)
                    and not any(phase.feedback and phase.repeats for phase, _ in blocks)
                ),
                "payment.opening_cost: no phase has a board; set board.opens": (
                    no_board and any(each.opening_cost for each in payoffs)
                ),
                "payment.timeout_cost: no phase has a deadline": (
                    any(each.timeout_cost for each in payoffs) and not any(each.deadline for each in settings)
                ),
                "payment.bonus: is for inferring missing values, and needs an inference phase": (
                    bonus and not self.guesses
                ),
                f"phases: a session has at most {MOST_TRIALS} trials, not {trials}": trials > MOST_TRIALS,
                f"payment.bonus_at: a bonus needs 1 to {self.guesses}, the number of values to be inferred": (
                    bonus and self.guesses and not 0 < self.payment.bonus_at <= self.guesses
                ),
            }
        )

    def schedule(self, order: Sequence[str]) -> list[tuple[Condition, Phase]]:
        """A session's phases, for conditions in this order. A phase of several blocks is listed once for each.

        What is not repeated in each condition runs in the first or, if no trials are listed after it, in the last.
        """
        last = max(i for i, phase in enumerate(self.phases) if isinstance(phase, TrialPhase))
        repeated = [phase.is_repeated(self) for phase in self.phases]
        return [
            (self.condition(name), phase)
            for name in order
            for i, phase in enumerate(self.phases)
            if repeated[i] or name == order[0 if i <= last else -1]
            for _ in range(phase.blocks)
        ]

    def _blocks(self, order: Sequence[str]) -> list[tuple[TrialPhase, Setting]]:
        return [
            (phase, self.setting(condition, phase))
            for condition, phase in self.schedule(order)
            if isinstance(phase, TrialPhase)
        ]

    @property
    def tests(self) -> Sequence[Test | Learning]:
        """The phases that are analysed and paid: the test phases or, without any, the learning phases."""
        tests = [phase for phase in self.phases if isinstance(phase, Test)]
        return tests or [phase for phase in self.phases if isinstance(phase, Learning)]

    @property
    def questions(self) -> Questions:
        kinds = {phase.kind for phase in self.phases}
        return Questions(self.control_questions, "estimates" in kinds, "demographics" in kinds)

    @property
    def guesses(self) -> int:
        """How many missing values every participant is asked for."""
        return min(
            sum(phase.guesses(setting) for phase, setting in self._blocks(group)) for group in self.groups
        )

    @property
    def repeats(self) -> int:
        """How often a participant sees each pattern of a condition in the phases that are analysed."""
        return sum(phase.repeats * phase.blocks for phase in self.tests)

    def use_of_rates(self, condition: Condition | str) -> str:
        """The first thing that a condition needs its rates, or its redundancy, for; empty if they bear on nothing."""
        uses = (phase.use_of_rates(self.setting(condition, phase)) for phase in self.phases)
        return next(filter(None, uses), "")

    def prepare_adaptive_trials(self) -> None:
        """Work out now what they share. That takes seconds, for which a participant would wait before the first."""
        for phase in self.phases:
            if isinstance(phase, Test) and phase.adaptive:
                for condition in self.conditions:
                    phase.design(self.setting(condition, phase), 0)

    def measures(self, wanted: Sequence[str] = MEASURES) -> tuple[str, ...]:
        """Those of the measures that the test phases record."""
        asked = all(phase.confidence for phase in self.tests)
        if not (recorded := tuple(measure for measure in wanted if asked or measure != "confidence")):
            raise ModelError(f"{self.name} does not ask for confidence in its test phase.")
        return recorded

    def setting(self, condition: Condition | str, phase: Phase | None = None) -> Setting:
        """What holds in a phase of a condition; by default, in its first test phase."""
        setting, phase = self.condition_setting(condition), phase or self.tests[0]
        if not isinstance(phase, TrialPhase):
            return setting
        analysed = phase.kind == self.tests[0].kind
        return replace(setting.overridden(phase), analysed=analysed, by_outcome=self._gaps_are_evidence)

    @property
    def _gaps_are_evidence(self) -> bool:
        """Whether values go missing by their sign or option anywhere.

        The validities then do not tell the rational choice. All conditions go by the outcome, to be paid alike.
        """
        played = [phase for phase in self.phases if isinstance(phase, TrialPhase)]
        own = [each.cues.get(key) for each in (*self.conditions, *played) for key in MISSING_NOT_AT_RANDOM]
        stated = not self.cues.missing_at_random or any(rate is not None for rate in own)
        return stated and not self.cues.preferences

    def settings(self) -> list[tuple[Phase, Setting]]:
        """Every phase in every condition."""
        return [(phase, self.setting(each, phase)) for each in self.conditions for phase in self.phases]

    def environment(self, condition: Condition | str) -> Environment:
        return self.setting(condition).environment

    def patterns(self, condition: Condition | str) -> Floats:
        """A condition's patterns as the models take them: (pattern, cue, option), on −1…+1."""
        return self.setting(condition).patterns

    def with_patterns(self, condition: Condition | str, patterns: Sequence[str]) -> "Study":
        """A copy in which this condition has other patterns."""
        name = self.condition(condition).name
        conditions = [
            each.model_dump() | ({"patterns": patterns} if each.name == name else {})
            for each in self.conditions
        ]
        return Study.model_validate(self.model_dump() | {"conditions": conditions})

    def situations(self) -> list[tuple[Environment, Floats]]:
        """Each condition's environment and patterns."""
        return [(self.environment(condition), self.patterns(condition)) for condition in self.conditions]
