"""Reading study files, with the pattern sheets and pictures that they name."""

import base64
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ..data import InputError, cue_array, read_table, read_toml
from ..data.files.numbers import parse_numbers
from ..data.files.text import existing_file
from ..data.trials import cue_columns
from .mistakes import mistakes
from .patterns import spell
from .sections.conditions import MOST_CONDITIONS, MOST_PATTERNS
from .sections.keys import is_picture
from .sections.spelling import marked
from .study import FORMAT, Study

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "studies").glob("*.toml"))}
MOST_PICTURE_BYTES = 200_000
MOST_PICTURE_SIDE = 2_000
_LISTED = ("adaptive", "assignment", "columns", "keys", "kind", "opens", "order", "ratings", "story")
_AS_TYPED = ("texts", "pictures", "names", "units", "values", "text", "title", "ends", "choices")
_DEPTH = 8


def study_file(study: str | Path) -> Path:
    """The file of a built-in study's name, or of a path."""
    if (path := Path(study)).is_file():
        return path
    if str(study).lower() in BUILT_IN:
        return BUILT_IN[str(study).lower()]
    raise InputError(f"{study} is neither a study file nor a built-in study ({', '.join(BUILT_IN)}).")


def load_study(study: Study | str | Path, *, patterns: bool = True) -> Study:
    """A built-in study by name, or a TOML file. With `patterns=False` they are left out, to be selected anew.

    A `Study` is returned as it is, so that a function can take any of the three.
    """
    if isinstance(study, Study):
        return study
    path = study_file(study)
    content = _lower_case(read_toml(path))
    if isinstance(version := content.get("format"), int) and version > FORMAT:
        raise InputError(f"{path} has format {version}, and this cuelab reads up to {FORMAT}. Update cuelab.")
    _fill_in_patterns(content, path.parent, keep=patterns)
    if isinstance(pictures := content.setdefault("pictures", {}), dict):
        pictures |= {
            name: _picture(path.parent / name) for name in _picture_names(content) if name not in pictures
        }
    try:
        return Study.model_validate(content, context={"without_patterns": not patterns})
    except ValidationError as error:
        raise InputError("\n  ".join([f"{path} has mistakes:", *mistakes(error)])) from None


def _lower_case(value: Any, key: str = "", depth: int = _DEPTH) -> Any:
    """Letter case means nothing in a study's keys, or in the values that are chosen from a list."""
    if key in _AS_TYPED or not depth or (key == "levels" and isinstance(value, dict)):
        return value
    if isinstance(value, dict):
        # A key that is there in two spellings keeps both, so that one of them is reported as unknown.
        names = {name: name if name.lower() in value else name.lower() for name in value}
        return {lower: _lower_case(value[name], lower, depth - 1) for name, lower in names.items()}
    if isinstance(value, list):
        return [_lower_case(item, key, depth - 1) for item in value]
    return value.lower() if isinstance(value, str) and key in _LISTED else value


def _tables(content: dict[str, Any], key: str) -> list[dict[str, Any]]:
    listed = content.get(key)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _variants(content: dict[str, Any]) -> list[list[dict[str, Any]]]:
    """The conditions, and each factor's levels."""
    return [
        _tables(content, "conditions"),
        *(_tables(factor, "levels") for factor in _tables(content, "factors")),
    ]


def _fill_in_patterns(content: dict[str, Any], folder: Path, *, keep: bool) -> None:
    """Put each sheet's patterns in the place of its name."""
    graded = isinstance(cues := content.get("cues"), dict) and "scale" in cues
    if not keep:
        content.pop("patterns", None)
    elif isinstance(name := content.get("patterns"), str):
        sheet = read_patterns(folder / name, graded)
        content["patterns"] = [] if "condition" in sheet else sheet["pattern"].tolist()
        if "condition" in sheet and not _tables(content, "conditions"):
            raise InputError(
                f"{folder / name} has a column condition, so name it in each condition or level."
            )
        for condition in _tables(content, "conditions") if "condition" in sheet else ():
            condition.setdefault("patterns", name)
    for tables in _variants(content):
        names = [str(table.get("name")).strip().casefold() for table in tables]
        for table, own in zip(tables, names, strict=True):
            if not keep:
                table.pop("patterns", None)
            elif isinstance(name := table.get("patterns"), str):
                table["patterns"] = _own_patterns(folder / name, graded, own, names)


def _picture_names(content: dict[str, Any]) -> Iterator[str]:
    for table in (
        content,
        *_tables(content, "phases"),
        *(each for listed in _variants(content) for each in listed),
    ):
        values = cues.get("values") if isinstance(cues := table.get("cues"), dict) else None
        for pair in values if isinstance(values, list) else ():
            yield from (
                words.strip() for words in (pair if isinstance(pair, list) else [pair]) if is_picture(words)
            )


def _picture(path: Path) -> str:
    """The file as a data: URI."""
    from PIL import Image

    content = existing_file(path, MOST_PICTURE_BYTES).read_bytes()
    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as picture:
            kind, side = str(picture.format).lower().replace("mpo", "jpeg"), max(picture.size)
            if side <= MOST_PICTURE_SIDE:
                picture.load()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{path} is not a PNG or JPEG picture that can be read.") from None
    if side > MOST_PICTURE_SIDE:
        raise InputError(f"{path} is {side:,} pixels across; a picture has at most {MOST_PICTURE_SIDE:,}.")
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def read_patterns(path: str | Path, graded: bool = False) -> pd.DataFrame:
    """A CSV or Excel sheet with columns a1…ak, b1…bk and so on for each option, and perhaps `in_view` and `better`.

    Unless they are `graded`, its values are `+ - ?`, `1 -1 NA` or `1 0`. Returns `pattern`, spelt as in a study
    file, and `condition` if the sheet has it; the index is the file's row.
    """
    table = read_table(path).rename(columns=lambda name: re.sub(r"[\s-]+", "_", name.lower()))
    columns = cue_columns(table)
    cells = [cell for option in columns for cell in option]
    strays = set(table.filter(regex=r"^[a-h]\d+$").columns) - set(cells)
    if not cells or len(columns[0]) != len(columns[1]) or strays or table.columns.has_duplicates:
        raise InputError(
            f"{path} needs the columns a1…ak and b1…bk, and as many for any further option, once each; "
            f"it has {', '.join(table.columns)}."
        )
    if not 0 < len(table) <= MOST_CONDITIONS * MOST_PATTERNS:
        raise InputError(f"{path} has {len(table):,} patterns; a condition takes 1 to {MOST_PATTERNS}.")
    signs: dict[Any, str] = {} if graded else {"+": "1", "-": "-1", "−": "-1", "–": "-1"}
    words = table[cells].fillna("").replace(signs).to_numpy().ravel().tolist()

    def where(i: int) -> str:
        return f"{path}, row {table.index[i // len(cells)]}, column {cells[i % len(cells)]}"

    # All at once, so that a decimal comma in one column settles what 1.300 means in another.
    values = pd.DataFrame(parse_numbers(words, "", where).reshape(len(table), -1), table.index, cells)
    cues = cue_array(values)
    negative = -1 if (cues == -1).any() else 0
    for row, column in np.argwhere(values.notna() & ~values.isin([1, negative]) & (not graded))[:1]:
        raise InputError(
            f"{path}, row {values.index[row]}, column {values.columns[column]}: {values.iloc[row, column]:g} is not "
            f"1 or {negative}. Write a missing value as ? or NA; ratings need cues.scale in the study file."
        )
    in_view = _listed(table, "in_view", cells, path)
    better = _listed(table, "better", [option[0][0] for option in columns], path)
    patterns = [
        marked(spell(pattern, graded), shown, " ".join(letters).upper(), graded=graded)
        for pattern, shown, letters in zip(cues, in_view, better, strict=True)
    ]
    return table.filter(["condition"]).assign(pattern=patterns)


def _listed(table: pd.DataFrame, column: str, known: list[str], path: str | Path) -> list[list[str]]:
    """The names in each row of a column that the sheet may lack."""
    texts = table[column].fillna("") if column in table else pd.Series("", table.index)
    names = texts.str.lower().str.findall(r"[^\s,;]+")
    for row, listed in names.items():
        for stray in set(listed).difference(known):
            raise InputError(f"{path}, row {row}, column {column}: {stray!r} is none of {', '.join(known)}.")
    return names.tolist()


def _own_patterns(path: Path, graded: bool, name: str, names: list[str]) -> list[str]:
    sheet = read_patterns(path, graded)
    if "condition" not in sheet:
        return sheet["pattern"].tolist()
    stated = sheet["condition"].str.casefold()
    for row, stray in sheet["condition"][~stated.isin(names)].head(1).items():
        raise InputError(
            f"{path}, row {row}: the study has no condition {stray!r}; it has {', '.join(names)}."
        )
    return sheet["pattern"][stated == name].tolist()
