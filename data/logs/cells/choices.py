"""Which option was chosen, from a code for the option, for its place, or from its ID."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...files.numbers import NA_WORDS
from ...trials import OPTIONS
from ..layout import Layout
from ..questions import Keys, Question, examples
from .column import Column, Columns, code
from .header import letters_in

NEITHER = "neither"
_NONE = -1
_SIDES = ("left", "right")
_CODES = {
    "choices": ("The codes for the options, in the order of their cue columns", "choices"),
    "sides": ("The codes for the places, from left to right", "sides"),
    "left": ("The codes which say that A, and that B, stood on the left", "choices"),
}


def chosen(columns: Columns, layout: Layout, usual: tuple[str, ...]) -> dict[str, Any]:
    """The column `choice` as a letter, NEITHER or "", and `left` where the log says which option stood there.

    `usual` are the options' codes unless the layout names others.
    """
    column, codes = columns["choice"].single(layout.lists), layout.choices or usual
    refusals = layout.neither or (NEITHER,)
    neither = column.in_terms_of(refusals).each(lambda word: code(word) in map(code, refusals), bool)
    column = column.without([*layout.missing, *refusals], layout.sides or codes)
    options, left = OPTIONS[: len(usual)], columns.get("left")
    on_left = _decoded(left, tuple(options), layout, "left") if left and _are_options(left, options) else None
    shown = left if left and len(options) == 2 else columns.get("places")
    is_lettered = _are_options(column, options)
    if sides := layout.sides or (None if is_lettered else _sides(column, shown, layout)):
        if not shown:
            answers: dict[str, Keys] = {
                "The column that says so": {"columns.places" if len(options) > 2 else "columns.left": "NAME"},
                "If A always stood on the left, in place of --sides": {"choices": list(sides)},
            }
            raise Question("The choices are sides, but which option stood where?", answers)
        if shown is columns.get("places"):
            places = np.array([_letters(word, len(sides)) for word in shown.words])[shown.codes]
        else:
            on_left = _decoded(shown, codes[:2], layout, "left") if on_left is None else on_left
            places = np.column_stack([on_left, np.where(on_left == _NONE, _NONE, 1 - on_left)])
        side = _decoded(column, sides[: places.shape[1]], layout, "sides")
        choice = np.where(side == _NONE, _NONE, places[np.arange(len(side)), side])
        if (unknown := (side != _NONE) & (choice == _NONE)).any():
            raise Question(f"{shown.at(unknown)} does not say which option stood in the chosen place.")
    elif "option_a" in columns and not (layout.options and layout.choices):
        ids = np.array(
            [columns[f"option_{letter}"].each(code) for letter in letters_in(columns, "option_{}")]
        )
        matches = ids == column.each(code)
        strays = ~matches.any(axis=0) & ~column.blank()
        if strays.any() and layout.options and is_lettered:  # Options that have a row each have no letter.
            choice = _decoded(column, codes, layout, "choices")
        else:
            answers = {
                "Beside --options, the codes for the first and second": {"choices": ["CODE1", "CODE2"]}
            }
            column.refuse_rows(strays, "is none of this trial's options.", answers)
            choice = np.where(column.blank(), _NONE, matches.argmax(axis=0))
    else:
        choice = _decoded(column, codes, layout, "choices")
    letters = pd.array([*OPTIONS, NEITHER, ""], dtype="str")
    found = {"choice": letters.take(np.where(neither, len(OPTIONS), choice))}
    return found if on_left is None else found | {"left": letters.take(on_left)}


def _are_options(column: Column, letters: str = "ab") -> bool:
    return column.labelled().codes_held() <= set(letters.lower())


def _letters(word: str, length: int) -> list[int]:
    """The options of a cell such as C A B."""
    found = [OPTIONS.find(letter) if len(letter) == 1 else _NONE for letter in word.upper().split()]
    return (found + [_NONE] * length)[:length]


def _decoded(column: Column, codes: tuple[str, ...], layout: Layout, kind: str) -> NDArray[np.intp]:
    """The position of each cell's word among the codes."""
    column = column.in_terms_of(codes)
    meaning = dict.fromkeys(NA_WORDS, _NONE) | {code(one): i for i, one in enumerate(codes)}
    held = [word for word in column.words if word.lower() not in NA_WORDS]
    strange = [word for word in held if code(word) not in meaning]
    asked, key = _CODES[kind]
    answers: dict[str, Keys] = {asked: {key: [f"CODE{i + 1}" for i in range(len(codes))]}}
    if kind == "left":
        answers["If the column means something else"] = {"columns.left": ""}
    elif len(column.codes_held()) > len(codes):
        spare = strange[:8] if len(strange) < len(held) else ["CODE"]
        answers["For no answer"] = {"missing": [*layout.missing, *spare]}
        answers["For choosing none of the options"] = {"neither": spare}
        if len(codes) == 2:
            third = {"columns.c": "NAME"} if "a" in layout.columns else {"columns.c#": "NAME#"}
            answers["For a third option, its cue values"] = third
    found = examples(f"{word} ({column.labels[word]})" if word in column.labels else word for word in held)
    column.refuse(strange.__contains__, f"is not {' or '.join(codes)}; the column holds {found}.", answers)
    return column.each(lambda word: meaning[code(word)], np.intp)


def _sides(column: Column, shown: Column | None, layout: Layout) -> tuple[str, ...] | None:
    """The codes for the places, if the choices are places in which the options took turns."""
    if not shown:
        return None
    given = column.labelled().codes_held()
    # Cue columns that the user had to name may be those of the sides themselves.
    if given <= set(_SIDES) and not layout.columns.keys() & {"a", "a#", "a1"}:
        return _SIDES
    hidden = "columns.places" if shown.name.casefold() == "places" else "columns.left"
    raise Question(
        f"{column.at(~column.blank())} holds {examples(given)}, and {shown.name} may say where the options stood.",
        {
            "If the choices are sides": {"sides": ["LEFT", "RIGHT"]},
            "If they mean option A and option B, wherever these stood": {
                "choices": list(layout.choices or ["CODE1", "CODE2"]),
                hidden: "",
            },
        },
    )
