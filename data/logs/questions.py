"""What cuelab cannot know about a log, with the options that answer it."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from ..trials import natural_order

Keys = Mapping[str, object]
"""Keys of a mapping file with their values. A key within a table is written as `columns.choice`."""
_OPTIONS = {"columns": "column", "cue_scales": "scale", "units": "unit"}


class Question(InputError):
    """What was seen, and for each thing that it could mean, the keys that say so."""

    def __init__(self, seen: str, answers: Mapping[str, Keys] | None = None) -> None:
        self.seen, self.answers = seen, answers or {}
        lines = [f"  {meaning}: {as_options(keys)}" for meaning, keys in self.answers.items()]
        super().__init__("\n".join([seen, *lines]))


class Questions(InputError):
    """All that is open about the logs."""

    def __init__(self, questions: Sequence[Question], columns: Mapping[str, str] | None = None) -> None:
        """`columns` has the codes in each of a log's columns, if these were not understood."""
        self.questions, self.columns = questions, columns or {}
        parts = [str(questions[0])]
        if len(questions) > 1:
            parts = [f"cuelab has {len(questions)} questions."]
            parts += [f"{number}. {question}" for number, question in enumerate(questions, start=1)]
        if names := [name[:40] for name in self.columns]:
            parts.append(f"The log's columns are: {', '.join(names[:150])}{', …' if names[150:] else ''}")
        super().__init__("\n\n".join(parts))


def as_options(keys: Keys) -> str:
    """The keys as they are typed on the command line.

    >>> as_options({"columns.a#": "left_#", "missing": ["-99"], "insist": True})
    '--column "a#=left_#" --missing=-99 --insist'
    """
    options = []
    for key, value in keys.items():
        table, _, name = key.partition(".")
        option = "--" + _OPTIONS.get(table, table).replace("_", "-")
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        text = f"{name}={text}" if name else text
        sign = "=" if text.startswith("-") else " "
        text = text if re.fullmatch(r"[\w.,=+@-]+", text) else f'"{text}"'
        options.append(option if value is True else option + sign + text)
    return " ".join(options)


def examples(words: Iterable[str]) -> str:
    """The first few distinct words, for a message."""
    distinct = sorted(set(words), key=natural_order)
    shown = [word if len(word) <= 40 else f"{word[:40]}…" for word in distinct[:8]]
    return ", ".join(word or "nothing" for word in shown) + (", …" if len(distinct) > 8 else "")
