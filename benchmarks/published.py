"""Other labs' data, which are not part of cuelab, and how to read them."""

from pathlib import Path

import pandas as pd

from cuelab.data import Layout, cue_array, cue_table

from .sample import validity_columns

DATA = Path(__file__).parents[2] / "shared" / "data" / "people"
LAYOUTS = {
    "heck2017_raw": Layout(validities=(0.9, 0.8, 0.7, 0.6), columns={"participant": "vp"}, rt_unit="ms"),
    "walsh_gluck2016": Layout(validities=(0.8, 0.75, 0.7, 0.69)),
    "rieskamp_otto2006": Layout(validities=(0.9, 0.85, 0.78, 0.75, 0.7, 0.6)),
    "brusovansky2018_3cues": Layout(validities=(0.8, 0.7, 0.6), scale=(1, 9)),
    "brusovansky2018_4cues": Layout(validities=(0.9, 0.8, 0.7, 0.6), scale=(1, 9)),
    "callaway2023": Layout(scale=(0, 10)),
}


def real_people(folder: Path = DATA) -> dict[str, pd.DataFrame]:
    """The answered trials of the studies with two options, without the readers' checks and exclusions."""

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name}.csv").assign(**validity_columns(LAYOUTS[name].validities))

    heck, walsh, scale = read("heck2017_raw"), read("walsh_gluck2016"), {"scale_low": 1, "scale_high": 9}
    tables = {
        "Rieskamp & Otto": read("rieskamp_otto2006"),
        "Heck": heck.assign(participant=heck["vp"], rt=heck["rt"] / 1000),
        "Brusovansky, 3 cues": read("brusovansky2018_3cues").assign(**scale),
        "Brusovansky, 4 cues": read("brusovansky2018_4cues").assign(**scale),
        "Walsh & Gluck": walsh.assign(**cue_table(2 * cue_array(walsh) - 1)),
    }
    return {name: table[table["choice"].isin(["A", "B"])] for name, table in tables.items()}
