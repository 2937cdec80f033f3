"""A record's stages, each with its texts as they were when the session began."""

from ...data.sessions.record import Row
from ...data.sessions.recorder import Scribe
from ...stimuli.phases import Context, Stage, TrialPhase
from ...stimuli.plans import recorded_schedule, recorded_study
from ...stimuli.sections.conditions import Setting
from ..texts import Texts, text_table, varied


def context_of(scribe: Scribe) -> tuple[Context, Texts]:
    """Also gives the texts that belong to no stage, such as the consent and the instructions."""
    header, study = scribe.record.header, recorded_study(scribe.record)
    schedule = recorded_schedule(scribe.record)
    blocks = [(phase, setting) for phase, setting, _ in schedule if isinstance(phase, TrialPhase)]
    payoffs = {phase.payoffs(setting).per_correct for phase, setting in blocks} - {0}
    throughout = varied(study) | {
        "online": header.online,
        "missing": any(phase.has_missing(setting) for phase, setting in blocks),
        "searched": any(setting.board.closed for _, setting in blocks),
        "one_payoff": len(payoffs) == 1,
    }
    table = text_table(study, header.language) | header.texts

    def texts(setting: Setting, paid: bool, rows: list[Row], feedback: bool) -> Texts:
        outcomes = [bool(row.get("better")) for row in rows]
        facts = {"paid": paid, "unpaid": bool(payoffs) and not paid, "feedback": feedback}
        facts |= {"by_outcome": all(outcomes), "all_rational": not any(outcomes)}
        return Texts(table, study, header.language, setting, **facts, **throughout)

    stages, rounds = [], 0
    for phase, setting, rows in schedule:
        is_round = isinstance(phase, TrialPhase) and phase.is_round
        paid = isinstance(phase, TrialPhase) and phase.payoffs(setting).per_correct > 0
        if is_round:
            rounds += 1
        own = texts(setting, paid, rows, isinstance(phase, TrialPhase) and phase.feedback)
        stages.append(Stage(phase, setting, own, rows, rounds if is_round else 0))
    analysed = [row for stage in stages if stage.setting.analysed for row in stage.rows]
    overall = study.condition_setting(blocks[0][1].condition).paying(max(payoffs, default=0))
    return Context(scribe, study, stages), texts(
        overall, bool(payoffs), analysed, any(phase.feedback for phase in study.tests)
    )
