"""Text and TOML files."""

import codecs
import hashlib
import tomllib
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np

from ..errors import InputError, NoTable

MAX_BYTES = 400_000_000
MAX_TOML_BYTES = 5_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class NotText(InputError):
    """The file's bytes are no text."""


def existing_file(path: str | Path, limit: int = MAX_BYTES) -> Path:
    """The path, once it is known to be a file of at most `limit` bytes."""
    path = Path(path)
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}.")
    if (size := path.stat().st_size) > limit:
        raise InputError(
            f"{path} is too large: {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB."
        )
    return path


def checksum(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_utf8(path: str | Path, encoding: str | None = None, limit: int = MAX_BYTES) -> tuple[bytes, str]:
    """A file's text in UTF-8, and the encoding it was in: the one given, or else Unicode or Windows' Western one."""
    raw = existing_file(path, limit).read_bytes()
    if not encoding and _is_ascii(raw):
        return raw, "utf-8"  # Decoding and encoding again would take half as long as parsing a large table.
    try:
        candidates = [codecs.lookup(encoding).name.removesuffix("-sig")] if encoding else ENCODINGS
    except LookupError:
        raise InputError(f"{encoding!r} is no encoding. Examples are gbk, cp1251 and mac-roman.") from None
    # With a sample of one sign the library weighs no language, and takes the first encoding that fits all bytes.
    match = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=1, threshold=10, cp_isolation=candidates, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        kind = f"text in {encoding}" if encoding else "a text file"
        raise NotText(f"{path} is not {kind}, or is damaged. Save it as UTF-8 text, or name its --encoding.")
    if not text or text.isspace():
        raise NoTable(f"{path} is empty.")
    return text.encode(), match.encoding.replace("_", "-")


def _is_ascii(raw: bytes) -> bool:
    signs = np.frombuffer(raw, np.int8, offset=len(codecs.BOM_UTF8) if raw.startswith(codecs.BOM_UTF8) else 0)
    return bool(len(signs) and signs.min() > 0 and signs.max() > ord(" "))


def read_text(path: str | Path, limit: int = MAX_BYTES) -> str:
    return read_utf8(path, limit=limit)[0].decode("utf-8-sig")


def read_toml(path: str | Path) -> dict[str, Any]:
    """The keys and values of a TOML file."""
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes ("…"), and numbers look like 0.8. '
            "In a line copied from a web page, type the spaces anew."
        ) from None
