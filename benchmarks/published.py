"""Other labs' data, which are not part of cuelab."""

from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data" / "people"
