"""Search on an information board, and timeouts."""

from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelab.analysis import group
from cuelab.analysis.process import SEARCH_MEASURES
from cuelab.data import InputError, Layout, cue_table, read_trials

NAN = np.nan
SECOND_DECIDES = [[1, 1], [1, -1], [-1, 1]]


def board(paths, cues=SECOND_DECIDES, validities=(0.9, 0.8, 0.7), **columns):
    table = cue_table(np.array([cues] * len(paths), float))
    stated = {f"v{i + 1}": validity for i, validity in enumerate(validities)}
    return table.assign(**{"participant": "p", "choice": "A", "search": paths} | stated | columns)


def measures(path, **options):
    return group.search(board([path], **options)).loc[0, list(SEARCH_MEASURES)].tolist()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a1 b1 a2 b2", [4, -1, 1, 1]),
        ("a1 a2 a3 b1 b2 b3", [6, 1, 1, 0]),
        ("a3 b3 b2 a2", [4, -1 / 3, -1, 0]),
        ("a1 a1 b1 a1", [2, -1, 1, 0]),
        ("a2 b2", [2, -1, 0, 0]),
        ("a1 b1 a2", [3, -1, 1, 0]),
        ("a1", [1, NAN, 1, 0]),
        ("none", [0, NAN, NAN, 0]),
    ],
)
def test_paths_worked_out_by_hand(path, expected):
    assert measures(path) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("path", "options", "like_ttb"),
    [
        ("a1 b1 a2 b2 a3 b3", {"cues": [[1, 1]] * 3}, 1),
        ("a1 b1 a2 b2", {"cues": [[1, 1]] * 3}, 0),
        ("a2 b2", {"validities": (0.8, 0.8, 0.7)}, 1),
        ("a1 b1 a2 b2 a3 b3", {"validities": (0.8, 0.7, 0.7)}, 0),
        ("a3 b3", {"validities": (0.6, 0.7, 0.9)}, 1),
        ("a1 b1", {"cues": [[1, NAN], [1, -1], [1, 1]]}, 1),
        ("a1 a2 b2", {"cues": [[1, NAN], [1, -1], [1, 1]]}, 1),
        ("a1 b1 a2 b2", {"cues": [[1, NAN], [1, 1], [1, 1]]}, 0),
        ("a1 b1 a2 b2", {"cues": [[1, 1], [1, 1], [NAN, NAN]], "validities": (0.9, 0.8, NAN)}, 1),
    ],
)
def test_where_ttb_stops_with_ties_and_missing_values(path, options, like_ttb):
    assert measures(path, **options)[-1] == like_ttb


def test_a_log_without_the_order_gives_only_what_needs_none():
    assert measures("a1 a2 b1 b2", search_ordered=0) == pytest.approx([4, NAN, NAN, 1], nan_ok=True)


def test_timeouts_practice_and_open_displays_are_no_search():
    trials = board(["a1 b1", "a1", "a1", "", None], phase=["test", "test", "practice", "test", "test"])
    found = group.search(trials.assign(choice=["A", None, "A", "A", "A"]))
    assert found[["trials", "cells_opened"]].to_numpy().tolist() == [[1, 2]]
    for empty in (trials.drop(columns="search"), trials.assign(search=NAN)):
        assert group.search(empty).columns.tolist() == found.columns.tolist()
        assert group.search(empty).empty


@pytest.mark.parametrize("path", ["a1 c1", "a4", "a0"])
def test_cells_that_do_not_exist_are_refused(path):
    with pytest.raises(InputError, match="column search"):
        measures(path)


def one_by_one(cells, a, b):
    """A trial's measures in plain Python, for complete cues in order of falling validity."""
    moves = [(one[0] == other[0], one[1] == other[1]) for one, other in pairwise(cells)]
    by_option, by_cue = moves.count((True, False)), moves.count((False, True))
    order = list(dict.fromkeys(int(cell[1]) for cell in cells))
    place = {cue: order.index(cue) if cue in order else 99 for cue in range(1, len(a) + 1)}
    signs = [i < j for i, j in permutations(place, 2) if place[i] < place[j]]
    depth = next((cue + 1 for cue in range(len(a)) if a[cue] != b[cue]), len(a))
    return [
        len(set(cells)),
        (by_option - by_cue) / (by_option + by_cue) if by_option + by_cue else NAN,
        2 * np.mean(signs) - 1 if signs else NAN,
        float(set(cells) == {f"{option}{cue + 1}" for option in "ab" for cue in range(depth)}),
    ]


@given(
    st.lists(
        st.lists(st.sampled_from(["a1", "b1", "a2", "b2", "a3", "b3"]), max_size=8), min_size=1, max_size=6
    ),
    st.lists(st.lists(st.sampled_from([1, -1]), min_size=2, max_size=2), min_size=3, max_size=3),
)
def test_any_paths_agree_with_plain_python(paths, cues):
    trials = board([" ".join(path) or "none" for path in paths], cues, participant=range(len(paths)))
    expected = [one_by_one(path, *np.transpose(cues)) for path in paths]
    np.testing.assert_allclose(group.search(trials)[list(SEARCH_MEASURES)], expected)


def test_timeouts_are_counted_where_there_is_a_deadline():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame({"participant": np.tile(np.repeat(range(20), 10), 3)})
    trials["condition"] = np.repeat(["free", "long", "short"], 200)
    trials["deadline"] = np.repeat([NAN, 5, 1], 200)
    trials["timeout"] = (rng.random(600) < np.repeat([0, 0.1, 0.4], 200)).astype(int)
    shares = group.timeouts(trials)
    assert (set(shares["condition"]), shares["timeouts"].sum()) == (
        {"long", "short"},
        trials["timeout"].sum(),
    )
    pd.testing.assert_frame_equal(group.timeouts(trials.drop(columns="deadline")), shares)
    assert group.timeouts(trials[["participant"]]).empty


def test_walsh_and_glucks_search_agrees_with_a_computation_from_the_raw_file(shared):
    path = shared / "people" / "walsh_gluck2016.csv"
    rows = []
    for row in pd.read_csv(path).dropna(subset="choice").to_dict("records"):
        times = {cell: row[f"searchTime_{cell}"] for cell in (f"{side}{i}" for side in "ab" for i in "1234")}
        cells = sorted((cell for cell in times if not np.isnan(times[cell])), key=times.get)
        a, b = ([row[f"{side}{i}"] for i in "1234"] for side in "ab")
        rows.append([str(row["participant"]), *one_by_one(cells, a, b)])
    expected = pd.DataFrame(rows, columns=["participant", *SEARCH_MEASURES]).groupby("participant").mean()
    trials = read_trials(path, Layout(validities=(0.8, 0.75, 0.7, 0.69)))
    found = group.search(trials).set_index("participant").loc[expected.index, list(SEARCH_MEASURES)]
    assert len(found) == 38
    np.testing.assert_allclose(found, expected)
