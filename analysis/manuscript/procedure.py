"""What participants did: from the records' own study, or as far as another lab's log shows it."""

from functools import partial
from itertools import chain, repeat

import numpy as np

from ...data.trials import option_letters
from ...modelling.rules import ttb, wadd
from ...stimuli import Study
from ...stimuli.phases import Phase, Test, TrialPhase
from ...stimuli.phases.questionnaire import Questionnaire
from ...stimuli.sections.conditions import Setting
from ...stimuli.sections.keys import in_language
from .facts import Method, count, proportion, series, span
from .presentation import departures, where_it_holds

LANGUAGES = {"en": "English", "de": "German"}
GOALS = {"mechanism": "inference mechanism", "rule": "integration rule", "delta": "threshold Δ"}
QUESTIONS = {
    "estimates": "a set of estimates of the base rate and the discrimination rate",
    "demographics": "a set of questions about age, gender, and occupation",
}


def procedure(method: Method) -> list[str]:
    if not (study := method.study):
        return _from_the_log(method)
    opening = [
        _setting(method),
        "[[The setting and equipment, and the length of a session.]]",
        *_instructions(method, study),
        _order(study),
    ]
    first, *later = (_step(method, study, phase) for phase in study.phases)
    leads = chain(["This <was|is> followed by"], repeat("Then there <was|is>"))
    session = [
        f"The session <began|begins> with {first}",
        *(f"{lead} {step}" for lead, step in zip(leads, later, strict=False)),
        "The session <ended|ends> with a debriefing.",
    ]
    return method.paragraphs(opening, session, _payment(method, study))


def _instructions(method: Method, study: Study) -> list[str]:
    read = "After giving consent, participants read the instructions"
    played = [(phase, setting) for phase, setting in study.settings() if isinstance(phase, TrialPhase)]
    has_topics = any(
        setting.cues.is_plain or setting.display.columns or phase.has_missing(setting)
        for phase, setting in played
    )
    if not (study.control_questions and has_topics):
        return [f"{read}."]
    stopped = "Online, whoever failed these three times could not go on to the trials."
    return [
        f"{read} and <answered|answer> questions on them.",
        stopped if True in method.design.online else "",
    ]


def _order(study: Study) -> str:
    block = "Apart from adaptive trials, a block's" if any(map(_adapts, study.phases)) else "A block's"
    return (
        f"{block} trials <came|come> in random order, and each option <stood|stands> in each place on the screen "
        "equally often, give or take one."
    )


def _setting(method: Method) -> str:
    places = series(
        "in a web browser" if online else "in a window of PsychoPy" for online in sorted(method.design.online)
    )
    languages = series(LANGUAGES.get(code, f"the language “{code}”") for code in method.design.languages)
    if not languages or method.design.simulated:
        return ""
    return f"The study was run with cuelab {places}, in {languages}."


def _step(method: Method, study: Study, phase: Phase) -> str:
    """What the phase is, to follow "The session began with", and further sentences on it."""
    again = " in each condition" if phase.is_repeated(study) and len(study.groups[0]) > 1 else ""
    if isinstance(phase, Questionnaire):
        return _questionnaire(phase, again)
    if not isinstance(phase, TrialPhase):
        return f"{QUESTIONS.get(phase.kind, phase.kind)}{again}."

    settings = {name: study.setting(name, phase) for name in method.labels}
    blocks = f"{count(phase.blocks, 'block')} of " if phase.blocks > 1 else ""
    most = "at most " if phase.stops_early else ""
    length = method.by_condition(
        {name: blocks + most + count(phase.length(each), "trial") for name, each in settings.items()}
    )
    article = "an" if phase.kind[0] in "aeiou" else "a"
    sentences = [f"{article} {phase.kind} phase of {length}{again if ' in ' not in length else ''}."]
    sentences += _composition(phase)
    if phase.draws:
        sentences.append(where_it_holds(method, _gaps, phase))
    if phase.kind == "inference":
        sentences.append("After each choice, participants <guessed|guess> the missing values.")
    if phase.confidence:
        sentences.append("Confidence in each choice <was|is> rated on a slider, scored from −100 to 100.")
    if phase.feedback:
        sentences.append(where_it_holds(method, partial(_feedback, phase), phase))
        sentences.append(where_it_holds(method, _rewarded, phase) if phase.repeats else "")
    elif phase.kind == "test":
        sentences.append("There <was|is> no feedback.")
    if phase.break_every:
        sentences.append(f"There <was|is> a break after every {count(phase.break_every, 'trial')}.")
    return " ".join(filter(None, [*sentences, *departures(method, study, phase)]))


def _questionnaire(phase: Questionnaire, again: str) -> str:
    checks = sum(item.expect is not None for item in phase.items)
    among = f", including {count(checks, 'attention check')}" if checks else ""
    title = in_language(phase.title or phase.name, "en")
    sentences = [f"a questionnaire{again} (“{title}”; {count(len(phase.items), 'item')}{among})."]
    for score, names in phase.scores.items():
        items = [phase.named[name] for name in names]
        what = f"the mean of {count(len(items), 'item')}" if len(items) > 1 else "the answer to one item"
        scales = series(
            dict.fromkeys(f"{low:g} to {high:g}" for low, high in map(phase.scale, items)), last="or"
        )
        turned = sum(item.reversed for item in items)
        reversal = f" ({count(turned)} reversed)" if turned else ""
        sentences.append(f"The score “{score}” <was|is> {what}{reversal}, on a scale from {scales}.")
    return " ".join([*sentences, "[[Its source and reliability.]]"])


def _adapts(phase: Phase) -> bool:
    return isinstance(phase, Test) and phase.adaptive is not None


def _composition(phase: TrialPhase) -> list[str]:
    """Where a block's trials come from."""
    sentences, each = [], " in each block" if phase.blocks > 1 else ""
    if phase.repeats:
        times = {1: "once", 2: "twice"}.get(phase.repeats, f"{count(phase.repeats)} times")
        sentences.append(f"Each pattern <was|is> shown {times}{each}.")
    if isinstance(phase, Test) and phase.adaptive:
        sentences.append(
            f"Each next pattern <was|is> the one expected to tell most about the participant's {GOALS[phase.adaptive]}."
        )
        if phase.until:
            least = f", but not before {count(phase.least, 'such trial')}" if phase.least else ""
            sentences.append(
                f"The phase <ended|ends> once one answer <had|has> a probability of {phase.until:.0%}{least}."
            )
    elif phase.trials and phase.repeats:
        sentences.append(f"Random patterns <made|make> up {count(phase.trials)} of the trials{each}.")
    elif phase.trials and phase.is_round:
        sentences.append("Its patterns <were|are> drawn at random, once for all participants of a condition.")
    if phase.fillers:
        sentences.append(f"Random fillers <made|make> up {count(phase.fillers)} of the trials{each}.")
    return sentences


def _gaps(setting: Setting) -> str:
    """How values go missing in random trials, where that is by chance."""

    def chance(rates: float | tuple[float, ...] | None) -> str:
        if isinstance(rates, tuple):
            return f"{series(map(proportion, rates))} (by cue)"
        return proportion(rates or 0)

    cues, usual = setting.cues, chance(setting.cues.missing_rate)
    if not cues.missing_by_rate:
        return ""
    clause = "a value of a random pattern <was|is> missing with a probability of"
    if cues.missing_if_negative is not None:
        negative = "below the middle of its scale" if cues.scale else "negative"
        return f"{clause} {chance(cues.missing_if_negative)} if it <was|is> {negative}, and otherwise {usual}"
    if cues.missing_if_worse is not None:
        worse = chance(cues.missing_if_worse)
        return f"{clause} {usual} for the option that <turned|turns> out best, and otherwise {worse}"
    return f"{clause} {usual}"


def _feedback(phase: TrialPhase, setting: Setting) -> str:
    clause = f"feedback <showed|shows> which option <was|is> the {'better one' if setting.options == 2 else 'best'}"
    if phase.reveal and phase.is_random and setting.cues.any_missing:
        clause += ", and <revealed|reveals> the missing values" + (
            " in the random patterns" if phase.repeats else ""
        )
    stated = {bool(pattern.better) for pattern in setting.stated} if phase.repeats else set()
    sources = {True: "fixed by the design", False: "drawn at random according to the validities"}
    how = series((sources[each] for each in sorted(stated)), last="or")
    return f"{clause}; for each of the study's patterns, that option <was|is> {how}" if how else clause


def _rewarded(setting: Setting) -> str:
    """Which rule pays where the design fixes the feedback."""
    better = [pattern.better for pattern in setting.stated]
    if not all(better) or np.isnan(setting.patterns).any():
        return ""
    lexicographic, additive = (
        count(int(np.sum(option_letters(rule(setting.patterns, setting.environment).best) == better)))
        for rule in (ttb, wadd)
    )
    return (
        f"of the {count(len(better), 'pattern')}, take-the-best <picked|picks> that option in {lexicographic}, and "
        f"weighted adding in {additive}"
    )


def _payment(method: Method, study: Study) -> list[str]:
    def money(amount: float) -> str:
        sign, digits = study.payment.currency, 2 if round(amount, 2) == amount else 3
        return f"{amount:,.{digits}f}\u00a0{sign}" if len(sign) > 1 else f"{sign}{amount:,.{digits}f}"

    def payoffs(phase: TrialPhase, setting: Setting) -> str:
        terms = phase.payoffs(setting)
        if not terms.per_correct:
            return ""
        best, likeliest = ("better", "more") if setting.options == 2 else ("best", "most")
        correct = f"<was|is> the {likeliest} likely to be {best}"
        if setting.board.closed:
            correct += ", given all values, opened or not"
        if phase.feedback or (setting.by_outcome and not phase.repeats and not _adapts(phase)):
            correct = f"<turned|turns> out {best}"
        elif setting.by_outcome and phase.draws:
            correct += f" or, in a random pattern, <turned|turns> out {best}"
        earned = f"<earned|earns> {money(terms.per_correct)}"
        clause = f"each choice in the {phase.kind} phase {earned} if its option {correct}"
        if isinstance(terms.opening_cost, tuple) and setting.board.closed:
            prices = series(map(money, terms.opening_cost))
            clause += f"; opening a cell <cost|costs> {prices} (by cue), as shown on the board"
        elif isinstance(terms.opening_cost, float) and terms.opening_cost and setting.board.closed:
            clause += f"; each cell opened <cost|costs> {money(terms.opening_cost)}"
        if terms.timeout_cost and setting.deadline:
            clause += f"; a missed deadline <cost|costs> {money(terms.timeout_cost)}"
        return clause

    terms = study.payment
    sentences = (
        [f"Participants <received|receive> {money(terms.show_up)} for taking part."] if terms.show_up else []
    )
    played = (phase for phase in study.phases if isinstance(phase, TrialPhase))
    sentences += dict.fromkeys(where_it_holds(method, partial(payoffs, phase), phase) for phase in played)
    if terms.bonus:
        right = f"at least {terms.bonus_at:,} of {study.guesses:,} missing values right"
        sentences.append(f"A bonus of {money(terms.bonus)} <was|is> paid for guessing {right}.")
    return sentences if any(sentences) else ["[[How participants <were|are> compensated.]]"]


def _from_the_log(method: Method) -> list[str]:
    sentences = []
    if (sizes := method.design.phase_lengths.groupby("phase", sort=False)).ngroups > 1:
        phases = series(f"{span(own, 'trial')} in the {name} phase" for name, own in sizes)
        sentences.append(f"The log holds, for each participant, {phases}.")
    if len(deadlines := method.conditions["deadline"].dropna()):
        limits = method.by_condition({str(name): f"{limit:g}\u00a0s" for name, limit in deadlines.items()})
        sentences.append(f"The deadline for a choice was {limits}.")
    measures = {
        "rt": "decision times",
        "confidence": "confidence",
        "search": "the cells opened on an information board",
    }
    held = [measures[column] for column in method.design.recorded]
    sentences.append(f"The recorded responses were {series(['choices', *held])}.")
    return method.paragraphs(
        [*sentences, "[[Setting, instructions, feedback, and payment, which the log does not state.]]"]
    )
