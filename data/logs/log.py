"""Logs once they are read, with an account of every file and row."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ..trials import take_rows, with_defaults
from .questions import Question

WITHHELD = "(withheld)"
"""In place of the ID of someone who declined or withdrew, and of a file's name that gives it away."""


@dataclass(frozen=True)
class Log:
    """It holds no absolute path, and no ID of someone who declined or withdrew."""

    trials: pd.DataFrame
    """The trial table: the answered and timed-out trials of the participants who are not excluded."""
    estimates: pd.DataFrame
    """Their estimates of the two rates: participant, condition, phase and the estimates as shares."""
    sessions: pd.DataFrame
    """Everyone: participant, source, status, trials, what the exclusion rules read, and excluded (why)."""
    files: pd.DataFrame
    """Every file looked at: path, sha256, rows, trials, note."""
    quality: pd.DataFrame
    """What was not as it should be: finding, count, action."""
    rules: tuple[str, ...] = ()
    """The exclusion rules in force, as sentences."""
    rows: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["fate", "count"]))
    """What became of the files' rows: fate, count. The counts add up to the rows of `files`."""
    participants: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["participant"]))
    """Those who are not excluded, with their demographics, scores and covariates."""
    studies: tuple[dict[str, Any], ...] = ()
    """Each way in which the records' study was run: study (as in its file), texts, language and online."""
    asked: dict[str, Any] = field(default_factory=dict)
    """`paths`, `exclude`, `where` and what was stated about cues and choices, in a form fit to be shared."""
    foreign: bool = False
    """Whether some trials come from a table that no record or manifest shows to be cuelab's own."""

    @staticmethod
    def of(trials: pd.DataFrame) -> "Log":
        """A trial table that comes from no file."""
        nobody = pd.DataFrame(columns=["participant", "status", "trials", "excluded"])
        estimates = pd.DataFrame(columns=["participant", "condition", "phase"])
        return Log(with_defaults(trials), estimates, nobody, pd.DataFrame(), Account().quality())


@dataclass
class Account:
    """The counts for `Log.quality` and `Log.rows`, and the open questions."""

    findings: Counter[tuple[str, str]] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    questions: list[Question] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    """The codes in each column of the first log whose columns were not understood."""

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Put aside what stops this step, so that all that is open can be asked in one go."""
        try:
            yield
        except InputError as error:
            self.ask(error if isinstance(error, Question) else Question(str(error)))

    def ask(self, question: Question) -> None:
        """Many files may raise one question, which is asked of the first."""
        if not any(question.answers and question.answers == earlier.answers for earlier in self.questions):
            self.questions.append(question)

    def note(self, finding: str, count: int | np.integer[Any], action: str) -> None:
        if count:
            self.findings[finding, action] += int(count)

    def leave_out(self, reason: str, rows: int | np.integer[Any], action: str = "") -> None:
        """Count rows that do not become trials. With an `action`, that is a finding too."""
        if rows:
            self.left_out[reason] += int(rows)
        if action:
            self.note(reason, rows, action)

    def without(self, trials: pd.DataFrame, rows: ArrayLike, reason: str, action: str = "") -> pd.DataFrame:
        """The trials without these rows. This is the only way in which a trial is dropped."""
        dropped = np.asarray(rows, dtype=bool)
        self.leave_out(reason, np.count_nonzero(dropped), action)
        return take_rows(trials, np.flatnonzero(~dropped)) if dropped.any() else trials

    def quality(self) -> pd.DataFrame:
        rows = [(finding, count, action) for (finding, action), count in self.findings.items()]
        return pd.DataFrame(rows, columns=["finding", "count", "action"])

    def rows(self, used: int) -> pd.DataFrame:
        return pd.DataFrame([("Used", used), *self.left_out.items()], columns=["fate", "count"])
