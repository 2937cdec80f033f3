"""One participant's plan: the trial table without answers, from study, counterbalancing slot and seed."""

import json
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, groupby, permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ..data import InputError
from ..data.sessions.reading import HEADER
from ..data.sessions.record import Record, Row
from ..modelling.arrays import Ints
from .hypothesis import PLANNED_TEST
from .loading import load_study
from .phases import Phase, TrialPhase
from .phases.rows import LETTERS
from .sections.conditions import Condition, Setting
from .sections.keys import RATES
from .study import Study

# No vowels, and none of the consonants that make abbreviations with a meaning of their own.
NAME_LETTERS = "bdfghjklmnrtvz"
_NAMES = np.array(["".join(letters) for letters in permutations(NAME_LETTERS, 3)])


@dataclass(frozen=True)
class Cell:
    """One cell of the counterbalancing."""

    conditions: tuple[str, ...]
    columns: tuple[str, ...]
    learning_sets: tuple[int, ...]

    def arranged(self, columns: tuple[str, ...]) -> list[str]:
        """A block's columns, with the two rates in this cell's order."""
        if not set(RATES) <= set(columns):
            return list(columns)
        rates = (column for column in self.columns if column in RATES)
        return [next(rates) if column in RATES else column for column in columns]


def counterbalancing(study: Study | str | Path) -> list[Cell]:
    """All cells, the conditions changing fastest. Slot s, from 0, gets cell s modulo their number."""
    study = load_study(study)
    conditions = [order for orders in zip(*map(_orders, study.groups), strict=True) for order in orders]
    displays = [setting.display.columns for _, setting in study.settings()]
    columns: list[tuple[str, ...]] = [study.display.columns]
    if both := next((shown for shown in displays if set(RATES) <= set(shown)), None):
        swap = dict(zip(RATES, reversed(RATES), strict=True))
        columns = [both, tuple(swap.get(column, column) for column in both)]
    played = [phase for phase in study.phases if isinstance(phase, TrialPhase)]
    sets = tuple(range(1, 1 + sum(phase.is_learning_set for phase in played)))
    rotations = [sets[start:] + sets[:start] for start in range(max(len(sets), 1))]
    return [
        Cell(order, shown, rotation) for rotation, shown, order in product(rotations, columns, conditions)
    ]


def _orders(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Every order of up to three conditions; for more, a Williams square, where each follows each equally often."""
    count = len(names)
    if count <= 3:
        return list(permutations(names))
    first = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(count)]
    square = [tuple(names[(row + step) % count] for step in first) for row in range(count)]
    return square + [order[::-1] for order in square if count % 2]


def blocks(study: Study, cell: Cell) -> list[tuple[Condition, TrialPhase]]:
    """A session's blocks of trials in order, each as its condition and phase."""
    return [(each, phase) for each, phase in study.schedule(cell.conditions) if isinstance(phase, TrialPhase)]


def answer_columns(study: Study) -> list[str]:
    """The columns that answers add to a plan, the same in all conditions."""
    trials = [(phase, setting) for phase, setting in study.settings() if isinstance(phase, TrialPhase)]
    return list(dict.fromkeys(column for phase, setting in trials for column in phase.answers(setting)))


def cell_trials(study: Study, cell: Cell) -> pd.DataFrame:
    """The trials that everyone in a cell gets, block by block, not yet shuffled."""
    parts: list[pd.DataFrame] = []
    sets, remaining = cycle(cell.learning_sets), blocks(study, cell)
    while remaining:
        condition, phase = remaining[0]
        del remaining[: phase.blocks]
        learning_set = next(sets) if phase.is_learning_set else None
        number = learning_set or next(i for i, each in enumerate(study.phases) if each is phase)
        rng = np.random.default_rng([study.seed, study.conditions.index(condition), phase.stream, number])
        setting = study.setting(condition, phase)
        design: Row = {"condition": condition.name, "phase": phase.kind} | _design(study, setting)
        for repetition in range(1, phase.blocks + 1):
            trials = phase.table(setting, rng).assign(
                **design, block=len(parts) + 1, learning_set=learning_set
            )
            parts.append(trials.assign(repetition=repetition) if phase.blocks > 1 else trials)
    table = pd.concat(parts, ignore_index=True).assign(study=study.name, trial=lambda rows: rows.index + 1)
    if "adaptive" in table:
        table["adaptive"] = table["adaptive"].fillna(0).astype(int)
    leading = ["study", "condition", *table.filter(regex="^condition_label$|^factor_")]
    leading += ["phase", "block", *table.filter(["repetition"]), "learning_set", "trial", "role", "type"]
    table = table.reindex(columns=[*leading, *table.columns.drop(leading, errors="ignore")])
    return table.astype({"learning_set": "Int64", "role": "str", "type": "str"})


def _design(study: Study, setting: Setting) -> Row:
    """The columns that only some studies have."""
    condition = setting.condition
    columns: Row = {f"factor_{factor}": level for factor, level in condition.levels.items()}
    if any(each.label for each in study.conditions):
        columns = {"condition_label": condition.label or condition.name} | columns
    if study.hypothesis:
        columns[PLANNED_TEST] = study.hypothesis.line
    if setting.deadline:
        columns["deadline"] = float(setting.deadline)
    if setting.board.closed:
        columns["board"] = setting.board.opens
        if setting.board.limit:
            columns["opening_limit"] = setting.board.limit
    if any(each.options not in (None, 2) for each in study.conditions):
        columns["options"] = setting.options
    if not study.use_of_rates(condition):
        columns |= dict.fromkeys(setting.rate_keys, np.nan)
    return columns


def shuffled(trials: pd.DataFrame, participants: int, rng: np.random.Generator) -> Ints:
    """For each participant, an order of the rows that keeps the blocks together."""
    order: Ints = (trials["block"].to_numpy() + rng.random((participants, len(trials)))).argsort(axis=1)
    return order


@lru_cache(maxsize=128)
def _slot_trials(study: Study, place: int) -> pd.DataFrame:
    return cell_trials(study, counterbalancing(study)[place])


def plan(study: Study | str | Path, slot: int = 0, seed: int = 0) -> pd.DataFrame:
    """The trials of one session in their order, with the place and name of each option and the cues' names."""
    study = load_study(study)
    cells = counterbalancing(study)
    cell, trials = cells[slot % len(cells)], _slot_trials(study, slot % len(cells))
    rng = np.random.default_rng(seed)
    trials = trials.take(shuffled(trials, 1, rng).ravel()).reset_index(drop=True)
    settings = [study.setting(*block) for block in blocks(study, cell)]
    block_of = trials["block"].to_numpy() - 1
    # The cues keep their names and places for as long as their environment stays the same.
    environments = dict.fromkeys(setting.environment for setting in settings)
    names = cycle(rng.permutation(_NAMES).tolist())
    panels = {each: " ".join(next(names) for _ in each.validities) for each in environments}
    places = {each: rng.permutation(len(each.validities)) for each in environments}
    orders = _places(trials, [setting.options for setting in settings], rng)
    shown = {
        "trial": trials.index + 1,
        "left": [order[0] for order in orders],
        **({"places": [" ".join(order) for order in orders]} if "options" in trials else {}),
        **pd.DataFrame(
            [{f"name_{option.lower()}": next(names) for option in sorted(order)} for order in orders]
        ),
        "experts": np.array([None if each.cues.names else panels[each.environment] for each in settings])[
            block_of
        ],
        "columns": np.array([" ".join(cell.arranged(each.display.columns)) for each in settings])[block_of],
    }
    if any(setting.display.row_order != "validity" for setting in settings):
        shown["rows"] = [_rows(settings[i], places[settings[i].environment], rng) for i in block_of]
    return trials.assign(**shown)


def _places(trials: pd.DataFrame, options: list[int], rng: np.random.Generator) -> list[list[str]]:
    """Each trial's options from left to right; `options` are their numbers in each block.

    The orders are the rows of a Latin square, dealt out in turn. So each option is in each place equally often, give
    or take one: in every block, in every pattern of a block, and in every pattern over the blocks of a phase.
    """
    types = trials["type"].fillna("0").astype(int).to_numpy()  # 0 for a random trial.
    # The patterns in any order, then the random trials.
    ranks = np.array([types.max(), *rng.permutation(types.max())])[types]
    squares = {count: _latin_square(count, rng) for count in dict.fromkeys(options)}
    orders: list[list[str]] = [[] for _ in types]
    start = 0
    for block, count in enumerate(options, 1):
        rows = rng.permutation(np.flatnonzero(trials["block"] == block))
        rows = rows[np.argsort(ranks[rows], kind="stable")]
        for turn, row in enumerate(rows, start):
            orders[row] = squares[count][turn % count]
        repeats = int(np.sum(ranks[rows] == ranks[rows[0]]))
        start += repeats  # In the next block, each pattern goes on where it left off.
    return orders


def _latin_square(options: int, rng: np.random.Generator) -> list[list[str]]:
    first = LETTERS[rng.permutation(options)]
    return [np.roll(first, turn).tolist() for turn in range(options)]


def _rows(setting: Setting, own: Ints, rng: np.random.Generator) -> str:
    """The cues' numbers from the top down. `own` is this participant's random order."""
    match setting.display.row_order:
        case "validity":
            order = setting.environment.search_order
        case "fixed":
            order = np.arange(len(own))
        case "random":
            order = own
        case _:
            order = rng.permutation(own)
    return " ".join(str(cue + 1) for cue in order)


@lru_cache(maxsize=8)
def _parsed(study: str) -> Study:
    return Study.model_validate(json.loads(study))


def recorded_study(record: Record) -> Study:
    """The study as it was when a session began."""
    try:
        return _parsed(json.dumps(record.header.study))
    except ValidationError:
        raise _damaged(record) from None


def recorded_schedule(record: Record) -> list[tuple[Phase, Setting, list[Row]]]:
    """A session's phases in order, each with its setting and its planned trials."""
    study = recorded_study(record)
    schedule = study.schedule(list(dict.fromkeys(row["condition"] for row in record.plan)))
    planned = [list(block) for _, block in groupby(record.plan, key=lambda row: row["block"])]
    if [rows[0]["phase"] for rows in planned] != [
        phase.kind for _, phase in schedule if isinstance(phase, TrialPhase)
    ]:
        raise _damaged(record)
    return [
        (phase, study.setting(condition, phase), planned.pop(0) if isinstance(phase, TrialPhase) else [])
        for condition, phase in schedule
    ]


def _damaged(record: Record) -> InputError:
    return InputError(f"The study in {record.folder / HEADER} is damaged. Restore the file from a copy.")
