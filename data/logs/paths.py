"""The files behind the folders and patterns that were given, and their names in results."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..files.results import written_by
from ..sessions.folder import Found
from ..sessions.reading import TRIALS
from ..trials import natural_order

MAX_FILES = 100_000
EXPORTED_TRIALS = "_table-trials_data.csv"
_OURS = re.compile(
    r"(deleted|paid|pseudonyms|dataset_description)\.json|study-.*_table-(?!trials_)\w+_data\.csv"
)
_NOT_THE_USERS = (".", "~$", "__MACOSX", "__pycache__")
"""Hidden files, and what Excel, macOS and Python keep beside a user's."""


@dataclass(frozen=True)
class Given:
    """A file or folder that the user named, or that a pattern matched."""

    path: Path
    named: bool
    root: Path
    """Results show paths from here on."""

    def shown(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def expand(paths: Iterable[str | Path]) -> list[Given]:
    given = []
    for path in (Path(path).expanduser() for path in paths):
        # Windows' shells leave patterns to the program.
        patterns = [] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        if not (patterns or path.exists()):
            raise InputError(f"{path} does not exist.")
        fixed = next(part for part in (path, *path.parents) if part.exists())
        root = Path()
        if path.anchor or ".." in path.parts:
            root = fixed if fixed.name in ("", "..") or fixed == Path.home() else fixed.parent
        matches = [Path(match) for match in sorted(patterns, key=natural_order)]
        given += [Given(match, match == path, root) for match in matches or [path]]
    return given


def files_in(given: Given, records: Found) -> Iterator[tuple[Path, bool]]:
    """Each file that is no part of a record, and whether it is one of cuelab's results."""
    if not given.path.is_dir():
        if not (records.holds(given.path) or given.path.name.startswith("~$")):
            yield given.path, not given.named and bool(_OURS.fullmatch(given.path.name))
        return
    results: set[Path] = set()
    for top, folders, names in os.walk(given.path, onerror=_raise, followlinks=True):
        folder = Path(top)
        if records.holds(folder):
            folders.clear()
            continue
        for command, written in written_by(folder).items():
            logs = () if command == "classify" else (TRIALS, EXPORTED_TRIALS)
            results |= {folder / name for name in written if not name.endswith(logs)}
        if "dataset_description.json" in names:  # A download loses an export's hidden list of its files.
            results |= set(folder.glob("results/**/*"))
        here = folder.resolve()
        inner = [name for name in folders if not here.is_relative_to((folder / name).resolve())]
        folders[:] = _of_the_user(inner)
        for path in (folder / name for name in _of_the_user(names)):
            if not (path.suffix.lower() == ".zip" and records.holds(path)):
                yield path, path in results or bool(_OURS.fullmatch(path.name))


def _of_the_user(names: list[str]) -> list[str]:
    return sorted((name for name in names if not name.startswith(_NOT_THE_USERS)), key=natural_order)


def _raise(error: OSError) -> None:
    raise error
