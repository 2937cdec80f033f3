"""From the options of `cuelab classify` to the logs."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from .. import console
from ..options import numbers, whole_numbers, words

if TYPE_CHECKING:
    from ...data import Exclusions, Layout, Log

Stated = TypeVar("Stated", "Layout", "Exclusions")
_TABLES = ("options", "questions", "people")
_AS_GIVEN = ("base_rate", "discrimination_rate", "rt_unit", "confidence_row", "lists", "sheet", "encoding")
_ANSWERS = ("repeats", "similar_ids", "insist", "pool", "preferences")
_FILES = ("mapping", "predictions", *_TABLES)
_CODES = ("choices", "sides", "cue_codes", "missing", "neither", "fill_down")


def layout_of(given: Mapping[str, Any]) -> "Layout":
    """The mapping file's layout, with the options in place of its keys."""
    from ...data import Layout, read_layout
    from ...data.logs.layout import names_in

    layout = read_layout(given["mapping"]) if given["mapping"] else Layout()
    scales = {
        cue.strip(): numbers(ends, "--scale")
        for cue, _, ends in (item.rpartition("=") for item in given["scale"] or ())
    }
    if len(scales) < len(given["scale"] or ()) or not all(cue.isdecimal() for cue in scales if cue):
        raise typer.BadParameter(
            "give LOW,HIGH once, or CUE=LOW,HIGH once for each cue's number", param_hint="--scale"
        )
    exclusions = _overridden(
        layout.exclude,
        participants=layout.exclude.participants + words(given["exclude"]),
        failed_control=given["exclude_failed_control"],
        failed_attention=given["exclude_failed_attention"],
        min_trials=given["min_trials"] or None,
        max_away=given["max_away"],
        max_fast=given["max_fast"],
        devices=words(given["devices"].casefold()),
        sources=words(given["source"]),
    )
    layout = _overridden(
        layout,
        **{name: given[name] for name in _AS_GIVEN + _TABLES + _ANSWERS},
        **{name: words(given[name]) for name in _CODES},
        validities=numbers(given["validities"], "--validities"),
        scale=scales.pop("", None),
        cue_scales=layout.cue_scales | {int(cue): ends for cue, ends in scales.items()},
        units=layout.units | {unit: _worth(text) for unit, text in _pairs(given["unit"], "--unit").items()},
        keep=layout.keep + names_in(given["formula"]),
        lower_is_better=whole_numbers(given["lower_is_better"], "--lower-is-better"),
        cue_order=whole_numbers(given["cue_order"], "--cue-order"),
        confidence_scale=numbers(given["confidence_scale"], "--confidence-scale"),
        columns=layout.columns | _pairs(given["column"], "--column"),
        where=layout.where
        | {name: words(values) for name, values in _pairs(given["where"], "--where").items()},
        covariates=tuple(dict.fromkeys([*layout.covariates, *words(",".join(given["covariate"] or ()))])),
        exclude=replace(exclusions, unfinished=exclusions.unfinished and not given["keep_unfinished"]),
    )
    return replace(layout, cues=False) if given["predictions"] else layout


def _worth(text: str) -> float:
    if len(worth := numbers(text, "--unit")) != 1:
        raise typer.BadParameter("give one number for each unit, as in km=1000", param_hint="--unit")
    return worth[0]


def _overridden(stated: Stated, **options: Any) -> Stated:
    chosen = {
        name: value for name, value in options.items() if value is not False and value not in (None, "", ())
    }
    return replace(stated, **chosen)


def _pairs(items: list[str] | None, option: str) -> dict[str, str]:
    pairs = {}
    for name, sign, value in (item.partition("=") for item in items or []):
        if not sign or name.strip() in pairs:
            problem = "is given twice; a list takes commas" if sign else "has no ="
            raise typer.BadParameter(f"{name!r} {problem}", param_hint=option)
        pairs[name.strip()] = value.strip()
    return pairs


@contextmanager
def questions_saved(layout: "Layout", folder: Path) -> Iterator[None]:
    """Whatever is asked about the logs also goes into a mapping file in this folder, to be completed."""
    from ...data import InputError, Question, Questions, write_mapping

    try:
        yield
    except (Question, Questions) as error:
        asked = error if isinstance(error, Questions) else Questions([error])
        if not any(question.answers for question in asked.questions):
            raise
        try:
            path = write_mapping(asked, layout, folder)
        except (OSError, ValueError):  # The folder is read-only, or on another drive than the files named.
            raise error from None
        advice = (
            f'Add the options that apply. Or complete {path}, and give --mapping "{path}" in their place.'
        )
        raise InputError(f"{asked}\n\n{advice}") from None


def read(paths: list[Path], layout: "Layout") -> "Log":
    from ...data import read_logs

    with warnings.catch_warnings(record=True) as remarks, console.progress("Reading") as progress:
        warnings.simplefilter("always", UserWarning)
        log = read_logs(paths, layout, progress)
    for remark in remarks:
        typer.echo(remark.message)
    return log


def shareable(given: Mapping[str, Any], log: "Log") -> dict[str, Any]:
    """The options that could hold a local path or the ID of someone who withdrew, without either."""
    from ...data.logs.log import WITHHELD

    files = {name: Path(given[name]).name for name in _FILES if given[name]}
    if (log.sessions["participant"] == WITHHELD).any():
        files = dict.fromkeys(files, WITHHELD)  # As in without-ben.toml.
    where = [f"{name}={','.join(values)}" for name, values in log.asked["where"].items()]
    return files | {"paths": log.asked["paths"], "exclude": ",".join(log.asked["exclude"]), "where": where}
