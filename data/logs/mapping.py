"""Mapping files: a `Layout` as TOML."""

import os
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.text import read_toml
from .layout import CueKnowledge, Layout
from .participants.exclusions import Exclusions
from .questions import Keys, Questions

_FILES = ("options", "questions", "people")
_PREFACE = """How to read the logs. Under each question, take the # from the lines that apply, and replace
what stands in CAPITALS. Then give this file to cuelab classify with --mapping."""
_OFTEN_NEEDED: dict[str, Keys] = {
    "The codes for option A, option B and so on, unless these are A, B, …": {"choices": ["CODE1", "CODE2"]},
    "The codes of binary cues, unless these are + -, 1 -1 or 1 0": {"cue_codes": ["POSITIVE", "NEGATIVE"]},
    "For ratings, the ends of their scale": {"scale": ["LOW", "HIGH"]},
    "Or each cue's own, and those cues on which less is better": {
        "cue_scales.1": ["LOW", "HIGH"],
        "lower_is_better": ["CUE"],
    },
    "Where binary cue values are missing": {"base_rate": "SHARE", "discrimination_rate": "SHARE"},
    "Codes for no value, such as -99": {"missing": ["CODE"]},
    **{
        f"The column of {name}, if it has another name": {f"columns.{name}": "NAME"}
        for name in ("condition", "rt", "confidence")
    },
    "If times are in milliseconds": {"rt_unit": "ms"},
    "The ends of the confidence scale, unless these are -100 and 100": {"confidence_scale": ["LOW", "HIGH"]},
}


def read_layout(path: str | Path) -> Layout:
    """The layout in a mapping file: TOML with the fields of `Layout` as its keys."""
    from pydantic import TypeAdapter, ValidationError

    try:
        layout = TypeAdapter(Layout).validate_python(read_toml(path))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "unexpected_keyword_argument":
            owner = {"exclude": Exclusions, "conditions": CueKnowledge}.get(str(problem["loc"][0]), Layout)
            known = ", ".join(field.name for field in fields(owner))
            raise InputError(f"{path}: the key {key} is unknown. Known there: {known}.") from None
        message = (
            problem["msg"].removeprefix("Value error, ").replace("a valid tuple", "a list in [brackets]")
        )
        raise InputError(f"{path}{f', key {key}' if key else ''}: {message}") from None
    files: dict[str, Any] = {
        key: Path(path).parent / name for key in _FILES if (name := getattr(layout, key))
    }
    return replace(layout, **files)


def write_mapping(asked: Questions, layout: Layout, folder: Path) -> Path:
    """Write what `layout` states, and the open questions as comments, to a new mapping file in the folder."""
    layout = replace(layout, keep=(), cues=True)  # These follow from options that are no keys.
    usual = _flat(asdict(Layout()))
    stated = {key: value for key, value in _flat(asdict(layout)).items() if (key, value) not in usual.items()}
    for key in stated.keys() & {(name,) for name in _FILES}:
        stated[key] = Path(os.path.relpath(stated[key], folder)).as_posix()
    lines = [_comment(_PREFACE), "", *(_line(key, value) for key, value in stated.items())]
    seen = set(stated)
    for number, question in enumerate(asked.questions, start=1):
        lines += ["", _comment(f"{number}. {question.seen}"), *_answers(question.answers, seen)]
        seen |= {_parts(key) for keys in question.answers.values() for key in keys}
    if asked.columns:
        further = {
            meaning: keys for meaning, keys in _OFTEN_NEEDED.items() if seen.isdisjoint(map(_parts, keys))
        }
        lines += [
            "",
            _comment("Once the columns have their names, these may be needed too."),
            *_answers(further, seen),
        ]
        lines += ["", _comment("The log's columns, with their codes where these are few:")]
        lines += [_comment(f"  {name}: {codes}".removesuffix(": ")) for name, codes in asked.columns.items()]
    text = "\n".join(lines).replace("\n\n\n", "\n\n") + "\n"
    paths = (folder / f"cuelab-mapping{f'-{number}' if number > 1 else ''}.toml" for number in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == text.encode())
    path.write_bytes(text.encode())
    return path


def _flat(keys: Mapping[Any, Any]) -> dict[tuple[str, ...], Any]:
    """Each value of nested tables by its path. TOML has no way to write None."""
    flat: dict[tuple[str, ...], Any] = {}
    for key, value in keys.items():
        inner = _flat(value) if isinstance(value, dict) else {(): value}
        flat |= {(str(key), *path): one for path, one in inner.items() if one is not None}
    return flat


def _parts(key: str) -> tuple[str, ...]:
    return tuple(key.split(".", 1))


def _answers(answers: Mapping[str, Keys], seen: set[tuple[str, ...]]) -> Iterator[str]:
    for meaning, keys in answers.items():
        again = ", in the line above that has this key" if not seen.isdisjoint(map(_parts, keys)) else ""
        yield _comment(f"  {meaning}{again}:")
        yield from (f"#{_line(_parts(key), value)}" for key, value in keys.items())


def _line(key: tuple[str, ...], value: Any) -> str:
    import tomlkit

    return f"{tomlkit.key(key).as_string()} = {tomlkit.item(value).as_string()}"


def _comment(text: str) -> str:
    """Names and values from a log may hold anything, and must stay within the comment."""
    lines = ("".join(filter(str.isprintable, line)) for line in text.splitlines())
    return "\n".join(
        f"# {part}" for line in lines for part in textwrap.wrap(line, 110, subsequent_indent="   ")
    )
