"""Which of a log's columns is which of ours."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import count, takewhile

from ...trials import COLUMNS
from ..layout import LETTERS, Layout, folded_name
from ..questions import Keys, Question

FILE_NAME = "@file"
"""In place of a column's name: the name of the file."""
WHERE, CARRIED, PRACTICE = "where ", "carried ", "practice "
"""The prefixes of columns that select rows, are carried along under their own names, or may mark practice."""
PRACTICE_MARK = re.compile(
    r"(is.?)?practi[cs]e(.?(trial|block|round|phase|loop)s?)?(\.thisN)?", re.IGNORECASE
)
"""The name of a column that says yes or no, or in which PsychoPy counts the trials of a loop."""
PRACTICE_WORD = re.compile(
    r"(\w+[ _-])?(practi[cs]e|training|warm.?up|(ü|ue)bung)|(survey )?preview$", re.IGNORECASE
)
MAX_CUES = 50
CUE = re.compile(rf"([{LETTERS}]|cue)(\d+)")
R_FORMAT = {"choice": "achoices", "rt": "dectimes", "confidence": "confjudgments"}
"""The input of Jekel's R function. Its column DEC is not the order shown."""
NAMED_FREELY = ("factor_", "score_")
OF_OPTIONS = re.compile(r"option|cue[#\d]+")
"""The columns of a table of options."""
_OF_R = ("participant", "condition", "phase", "block", "trial", "role", "type")
_ALSO_CALLED = {
    "option_a": ["left"],
    "option_b": ["right"],
    **{f"opened_{letter}#": [f"search_{letter}#"] for letter in LETTERS},
    **{f"opened_time_{letter}#": [f"searchtime_{letter}#"] for letter in LETTERS},
}
SURVEY_IDS = ["ResponseId", "Response ID", "CASE", "lfdn"]
"""What Qualtrics, SoSci Survey and Unipark call the participant."""

Find = Callable[[str], str | None]


def is_r_format(header: Sequence[str]) -> bool:
    return {"type", "achoices"} <= set(map(folded_name, header))


def letters_in(names: Container[str], form: str) -> list[str]:
    """The options that have a column of this form, such as "{}1" or "option_{}", up to the first gap."""
    return list(takewhile(lambda letter: form.format(letter) in names, LETTERS))


def finder(header: Sequence[str]) -> Find:
    """Finds a column by its exact name, or else whatever its letter case and spaces."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(header):
        alike.setdefault(folded_name(name), []).append(name)

    def find(name: str) -> str | None:
        found = alike.get(folded_name(name), [])
        if name in found or name == FILE_NAME:
            return name
        if len(found) > 1:
            answers = {"The one that counts": {f"columns.{name}": "NAME"}}
            raise Question(f"A log has the columns {' and '.join(found)}.", answers)
        return found[0] if found else None

    return find


def resolve(names: dict[str, str], find: Find) -> dict[str, str]:
    """The columns that are there, with each # spelt out."""
    firsts = [names.get(name, "").replace("#", "0") for name in ("a#", "b#", "cue#")]
    from_zero = bool(find(firsts[0]) and find(firsts[1])) or bool(find(firsts[2]))
    matched: dict[str, str] = {}
    for name, theirs in names.items():
        if name.endswith("#"):
            first = 0 if from_zero and find(theirs.replace("#", "0")) else 1
            found = takewhile(bool, (theirs and find(theirs.replace("#", str(i))) for i in count(first)))
            matched |= {f"{name[:-1]}{i}": str(column) for i, column in enumerate(found, start=1)}
        elif column := theirs and find(theirs):
            matched[name] = column
        else:
            matched.pop(name, None)
    return matched


def _of_the_log(layout: Layout) -> dict[str, str]:
    """The stated columns, without those of the table of options."""
    stated = layout.columns.items()
    return {name: theirs for name, theirs in stated if not (layout.options and OF_OPTIONS.fullmatch(name))}


def match_columns(header: Sequence[str], layout: Layout) -> dict[str, str]:
    """The log's name for each of our columns that it has."""
    find, stated = finder(header), _of_the_log(layout)
    free = [name if name.startswith(NAMED_FREELY) else name.lower() for name in header]
    expected = _expected(header, layout, stated, find) | {
        name: name for name in free if name.startswith(NAMED_FREELY)
    }
    # A column that the user has given one meaning does not keep another by its name.
    told = resolve(stated, find)
    matched = {
        CARRIED + name if name.startswith(NAMED_FREELY) else name: theirs
        for name, theirs in resolve(expected | stated, find).items()
        if name in told or theirs not in told.values()
    }
    further = [
        name for name in (*layout.covariates, *layout.keep) if name not in matched and not stated.get(name)
    ]
    matched |= {CARRIED + name: column for name in further if (column := find(name))}
    return matched | {WHERE + name: column for name in layout.where if (column := find(name))}


def _expected(header: Sequence[str], layout: Layout, stated: dict[str, str], find: Find) -> dict[str, str]:
    """The columns that are looked for unasked, and under which names."""
    if is_r_format(header):
        return {name: name for name in _OF_R} | R_FORMAT
    names = [name for name in COLUMNS if not re.fullmatch(rf"[{LETTERS}]#|\w+_NAME", name)]
    # Only some cues may have a scale of their own, so these can have gaps.
    names += filter(re.compile(r"(worst|best)\d+").fullmatch, map(folded_name, header))
    also_called = _ALSO_CALLED | {"participant": SURVEY_IDS if layout.questions else []}
    present = {*map(folded_name, header), *(name.replace("#", "1") for name in stated)}
    if not layout.cues:
        names = [name for name in names if not re.search("#|rate$|^scale_", name)]
    elif layout.options:
        names = [name for name in names if name != "left"] + [f"option_{letter}" for letter in LETTERS]
    elif "option" in stated or ({"option", "cue1"} <= present and "a1" not in present):
        names += ["option", "cue#"]
        also_called["choice"] = ["chosen"]
    elif "a1" in present and "a" not in stated:
        # Beside options that go by other names, a column c1 is asked about.
        letters = "ab" if stated.keys() & {"a#", "a1"} else letters_in(present | {"b1"}, "{}1")
        names += [f"{letter}#" for letter in letters]
    else:
        names += "ab" if "a" in stated else letters_in(present, "{}")
    if layout.cues:
        names.append("cue_order")
    if layout.cues and stated.get("search") != "":
        names += [name for name in _ALSO_CALLED if name.startswith("opened_")]
    # Only the names that the user has not stated are looked up, since a look-up may raise a question.
    return {
        name: next((one for one in [name, *also_called.get(name, [])] if find(one.replace("#", "1"))), "")
        for name in names
        if name not in stated
    }


def marks_of_practice(top: dict[str, list[str]], layout: Layout) -> dict[str, str]:
    """The columns that are called practice, or hold such a word at the `top`, unless the user has settled it."""
    stated, selecting = layout.columns.get("practice"), set(map(finder(list(top)), layout.where))
    return {
        PRACTICE + name: name
        for name, words in top.items()
        if stated != "" and name not in selecting
        if name == stated or PRACTICE_MARK.fullmatch(name) or any(map(PRACTICE_WORD.match, words))
    }


def lacking(header: Sequence[str], matched: dict[str, str], layout: Layout) -> Iterator[Question]:
    """What keeps these columns from being a log. Each message is to follow the file's name."""
    find, stated = finder(header), _of_the_log(layout)
    found = {name.removeprefix(CARRIED) for name in matched}
    named = [(name, theirs) for name, theirs in stated.items() if name.replace("#", "1") not in found]
    named += [("--where", name) for name in layout.where if not find(name)]
    named += [("--fill-down", name) for name in layout.fill_down if not find(name)]
    if absent := [f"{theirs!r} (for {name})" for name, theirs in named if theirs]:
        yield Question(f"has no column {', '.join(absent)}.")
    needed = ["participant", "choice"]
    if not layout.cues or is_r_format(header):
        needed += ["type"]
    elif layout.options:
        needed += ["option_a", "option_b"]
    elif "option" in matched:
        needed += ["trial", "cue#"]
    elif not {"a", "b"} <= matched.keys() and not {"a1", "b1"} <= matched.keys() and not absent:
        seen = "has no columns a1, a2, … and b1, b2, … with the options' cue values (c1, … for a third)."
        if not layout.questions and "choice" not in matched and any(map(find, SURVEY_IDS)):
            yield Question(f"{seen} It seems to be a survey.", _SURVEY | _SHAPES)
            return
        yield Question(seen, _SHAPES | _SURVEY)
    needed += ["rt"] if layout.rt_unit and "opened_time_a1" not in matched else []
    needed += ["confidence"] if layout.confidence_scale else []
    for name in needed:
        is_settled = stated.get(name) or (name in stated and name in ("rt", "confidence"))
        if name.replace("#", "1") not in matched and not is_settled:
            answers = {"Its name there": {f"columns.{name}": "NAME#" if "#" in name else "NAME"}}
            if name == "participant":
                answers["If each file is one participant's"] = {"columns.participant": FILE_NAME}
            yield Question(f"has no column {name}.", answers)
    if "choice" in matched and matched["choice"] == matched.get("confidence") and not layout.confidence_row:
        seen = f"has both the choice and the confidence in its column {matched['choice']}."
        yield Question(seen, {"If the rating stands one row below its choice": {"confidence_row": 1}})
    if {"a1", "b1"} <= matched.keys() or "cue1" in matched:
        yield from _gaps(matched, stated, find)


_SHAPES: dict[str, Keys] = {
    "If they are numbered (# stands for the cue's number)": {"columns.a#": "NAME#", "columns.b#": "NAME#"},
    "If each has a name of its own (go on with a2, b2, …)": {"columns.a1": "NAME", "columns.b1": "NAME"},
    "If one cell holds all of an option's values": {"columns.a": "NAME", "columns.b": "NAME"},
    "If each option has a row of its own": {"columns.option": "NAME", "columns.cue#": "NAME#"},
    "If the log has the options' IDs, and a table has their cues": {"options": "FILE"},
}
_SURVEY: dict[str, Keys] = {
    "If it has one row a participant, and a table says what each question showed": {"questions": "FILE"}
}


def _gaps(matched: dict[str, str], stated: dict[str, str], find: Find) -> Iterator[Question]:
    """A cue or an option beyond a gap would be lost without a word."""
    cues = [cue for name in matched if (cue := CUE.fullmatch(name))]
    size, last = max(int(cue[2]) for cue in cues), max(cue[1] for cue in cues)
    if not stated.keys() & {"a#", "a1"} and find(f"a{size + 2}") and find(f"b{size + 2}"):
        size += 2
    stems = ["cue"] if last == "cue" else list(LETTERS[: LETTERS.index(last) + 1])
    gaps = [f"{stem}{i + 1}" for i in range(size) for stem in stems if f"{stem}{i + 1}" not in matched]
    if size > MAX_CUES:
        yield Question(f"has {size} cues, and the limit is {MAX_CUES}.")
    elif gaps:
        answers = {"Its name there": {f"columns.{gaps[0]}": "NAME"}}
        if len(stems) > 2:
            answers[f"If {last}1, {last}2, … are no option"] = {f"columns.{last}#": ""}
        yield Question(f"has {size} cues, but no column {gaps[0]}.", answers)
    elif last == "b" and "c#" not in stated and (third := find("c1")) and third not in matched.values():
        answers = {"If it begins a third option": {"columns.c#": "c#"}, "If not": {"columns.c#": ""}}
        yield Question(f"has a column {third}.", answers)
