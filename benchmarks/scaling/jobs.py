"""What is timed, and on which inputs."""

import pandas as pd

from cuelab.analysis import Results, bayes_factors, classify, estimate, group, simulate
from cuelab.analysis.manuscript import write_manuscript
from cuelab.analysis.report import write_report
from cuelab.data import read_logs, write_table
from cuelab.experiment import simulate_session
from cuelab.stimuli import load_study, plan

from .inputs import FIRST, FIVE, OWN, SIZES

PAPER, BOARD, BLOCKS, RATINGS = "jekel2014-exp1", "information-board", "strategy-learning", "graded-cues"
USUAL, PEOPLE, TRIALS = ["usual"], ["small", "usual", "10 × people"], ["usual", "10 × trials"]
BOTH_RUNS = [FIRST, "usual"]

COMMANDS = {
    "--help": {"": USUAL},
    "texts": {"": USUAL},
    "demo": {"": BOTH_RUNS},
    "design new --validities .9,.8,.75,.7,.6 --missing 2": {"": USUAL},
    "design check {0.study}": {PAPER: BOTH_RUNS, FIVE: TRIALS},
    "design preview {0.study}": {PAPER: USUAL, FIVE: TRIALS},
    "design select {0.study}": {PAPER: USUAL, RATINGS: USUAL, FIVE: USUAL},
    "design recover {0.study}": {PAPER: [FIRST, *TRIALS], FIVE: TRIALS, BOARD: USUAL, BLOCKS: USUAL},
    "design power {0.study}": {PAPER: [FIRST, *TRIALS], FIVE: TRIALS, BOARD: USUAL, BLOCKS: USUAL},
    "simulate {0.study} --participants {0.people}": {PAPER: PEOPLE},
    "serve {0.study} --port 0 --robots 6": {PAPER: USUAL},
    "sessions {0.sessions}": {PAPER: PEOPLE},
    "paid {0.copy} s0": {PAPER: PEOPLE},
    "rename {0.copy} s0 other": {PAPER: PEOPLE},
    "withdraw {0.copy} s0 --yes": {PAPER: PEOPLE},
    "export {0.sessions}": {PAPER: PEOPLE},
    "classify {0.log}": {PAPER: [FIRST, *SIZES], BOARD: BOTH_RUNS},
    "classify {published}/walsh_gluck2016.csv --validities .8,.75,.7,.69": {"Walsh & Gluck": USUAL},
    "classify {published}/callaway2023.csv --scale 0,10": {"Callaway et al.": USUAL},
    "delta exact": {"": USUAL},
    "delta simulate --objects 2000": {"": BOTH_RUNS},
    "delta compare {0.table} --criterion y": {"": [FIRST, *PEOPLE]},
}
"""Each runs in a fresh process, for these inputs in these sizes. The benchmark `window` times `run`."""

LOGS = (PAPER, FIVE, BOARD, BLOCKS, OWN)
"""The functions run in turn for each of these. `done` holds the `inputs`, a folder `out`, and the earlier results."""


def _tables(done: dict) -> dict[str, pd.DataFrame]:
    """`analyse`, from the steps that are already done."""
    done["results"] = Results(done["read_logs"], done["classify"], done["estimate"])
    return dict(done["results"].tables)


PLANNING = {
    "load_study": lambda done: load_study(done["inputs"].study),
    "plan": lambda done: plan(done["load_study"]),
    "simulate_session": lambda done: simulate_session(done["load_study"], "p", "ignore+wadd", done["out"]),
    "simulate": lambda done: simulate(done["load_study"], done["inputs"].people),
}
ANALYSING = {
    "pandas.read_csv": lambda done: pd.read_csv(done["inputs"].log),
    "read_logs": lambda done: read_logs(done["inputs"].log),
    "classify": lambda done: classify(done["read_logs"].trials),
    "estimate": lambda done: estimate(done["read_logs"].trials),
    "Results.tables": _tables,
    "write_table": lambda done: [
        write_table(table, done["out"] / f"{name}.csv") for name, table in done["Results.tables"].items()
    ],
    "write_report": lambda done: write_report(done["results"], done["out"]),
    "write_manuscript": lambda done: write_manuscript(done["results"], done["out"]),
    "Estimate.chances": lambda done: done["estimate"].chances(done["estimate"].trials),
    "bayes_factors": lambda done: bayes_factors(done["read_logs"].trials),
    "group.model_selection": lambda done: group.model_selection(done["classify"].fits),
}
