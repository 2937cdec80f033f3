from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuelab.analysis import estimate, simulate
from cuelab.analysis.piloting.power import PowerSettings, delta_mix, paper_mix, power, read_mix, rule_mix
from cuelab.analysis.piloting.power.curve import how_to_state
from cuelab.analysis.piloting.power.findings import assumed_effect, mix_table, power_findings
from cuelab.analysis.piloting.power.mix import TABLE_D1
from cuelab.analysis.piloting.power.preregistration import preregistration
from cuelab.analysis.piloting.success import success_figure
from cuelab.data import InputError, read_table
from cuelab.modelling import Noise
from cuelab.stimuli import BUILT_IN, Study, counterbalancing, load_study


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    monkeypatch.setattr("cuelab.analysis.piloting.power.pool.PEOPLE", (120, 120))


def changed(name, hypothesis=None, **keys):
    file = load_study(name).model_dump()
    return Study.model_validate(file | keys | {"hypothesis": file["hypothesis"] | (hypothesis or {})})


def at(result, participants):
    return result.curve.set_index("participants")["power"][participants]


def few(**settings):
    return PowerSettings(studies=200, **settings)


def test_table_d1_adds_up_to_the_papers_totals():
    table = pd.DataFrame(TABLE_D1).T
    assert table.sum().tolist() == [60, 60, 60, 34, 30, 24, 26]
    sums = table.groupby(table.index.str.partition("+").get_level_values(2)).sum()
    assert sums.loc[["pcs", "wadd", "ttb"]].to_numpy().tolist() == [
        [1, 6, 9, 5, 2, 8, 6],
        [33, 27, 29, 25, 12, 4, 13],
        [13, 9, 19, 1, 9, 1, 4],
    ]


def test_each_condition_gets_the_papers_that_favours_the_same_mechanism():
    mix = paper_mix("jekel2014-exp2", "exp2").query("model == 'unclassified'")
    assert mix["share"].tolist() == pytest.approx([3 / 34, 7 / 30])


def test_power_is_the_exact_one_of_a_t_test_on_two_shares(monkeypatch):
    """With flawless people best_cue is as good as known, so the test is one of two shares of TTB users."""
    monkeypatch.setattr("cuelab.analysis.piloting.power.pool.PEOPLE", (400, 400))
    study = changed("time-pressure", assignment="between")
    result = power(
        study, rule_mix(study, [0.3, 0.6]), PowerSettings(noise=Noise(0.01), participants=(40, 80))
    )
    for n in 20, 40:
        users = np.mgrid[: n + 1, : n + 1]  # All possible counts in the two groups.
        chance, (a, b) = stats.binom.pmf(users[0], n, 0.3) * stats.binom.pmf(users[1], n, 0.6), users / n
        error = np.sqrt((a * (1 - a) + b * (1 - b)) / (n - 1))
        exact = chance[b - a > stats.t.ppf(0.95, 2 * n - 2) * error].sum()
        assert at(result, 2 * n) == pytest.approx(exact, abs=0.05)
    first = result.sample_sizes.iloc[0]
    assert first["low"] <= 64 <= first["high"]  # Where the noncentral t distribution gives 80%.
    assert first["low"] < first["participants"] < first["high"]
    assert f"error leaves {first['low']} to {first['high']}." in " ".join(power_findings(result))
    assert first["false_alarms"] == pytest.approx(0.05, abs=0.025)
    assert not first["inflated"]


def test_without_a_hypothesis_nothing_is_made_up_and_the_example_given_works(tmp_path):
    text = BUILT_IN["time-pressure"].read_text(encoding="utf-8")
    start = text.index("[hypothesis]")
    text = text[:start] + text[text.index("\n[", text.index("[hypothesis.people]")) :]
    (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match="states no hypothesis") as error:
        power(path)
    path.write_text(text + str(error.value)[str(error.value).index("\n\n") :], encoding="utf-8")
    result = power(path, settings=few(keep=1))
    # Its shares are the same in both conditions, so no sample is large enough.
    assert result.sample_sizes["participants"].isna().all()
    assert "needs over" in " ".join(power_findings(result))


def test_a_change_in_the_same_people_needs_fewer_of_them_and_covariates_are_said_to_be_left_out(tmp_path):
    study = changed("time-pressure", {"formula": "condition + age"})
    kept, drawn_anew = (power(study, settings=few(keep=keep, participants=(16,))) for keep in (1, 0))
    assert at(kept, 16) > at(drawn_anew, 16) + 0.15
    for sizes in kept.sample_sizes, drawn_anew.sample_sizes:
        assert (
            (sizes["full_cells"] - sizes["participants"]).between(0, len(counterbalancing(study)) - 1).all()
        )
    text = " ".join(each.text for each in docx.Document(preregistration(kept, tmp_path)).paragraphs)
    assert "reliance on the best cue. That is the share of conflicts" in text
    assert "regressed on condition + age" in text
    assert "The simulated test leaves out age." in text


def test_people_who_go_against_the_direction_give_no_power():
    result = power("time-pressure", rule_mix("time-pressure", [0.8, 0.2]), few())
    assert result.curve["power"].iloc[-1] == 0
    assert "go against its direction" in " ".join(power_findings(result))
    assert result.curve["participants"].max() <= result.effect["n"] / 2
    assert "name their sizes with --participants" in " ".join(power_findings(result))


def test_a_measure_that_the_manipulation_changes_by_itself_is_warned_of():
    result = power(
        changed("time-pressure", {"outcome": "time", "direction": "deadline < no_deadline"}), None, few()
    )
    assert result.sample_sizes["inflated"].all()
    said = " ".join(power_findings(result))
    assert "Do not rest the study on this test" in said
    assert "that is clearly above the test's level of 5%" in said


def test_an_interaction_uses_all_four_cells():
    levels = [{"name": "a"}, {"name": "b"}]
    file = load_study("time-pressure").model_dump(exclude={"conditions", "assignment"})
    file |= {
        "patterns": load_study("time-pressure").conditions[0].patterns,
        **load_study("time-pressure").conditions[0].model_dump(include={"base_rate", "discrimination_rate"}),
        "factors": [{"name": name, "assignment": "between", "levels": levels} for name in ("x", "y")],
        "hypothesis": {"outcome": "best_cue", "term": "x:y"},
    }
    study = Study.model_validate(file)
    crossed, added = (
        power(study, rule_mix(study, ttb), few(participants=(60,), noise=Noise(0.03)))
        for ttb in ([0.1, 0.9, 0.9, 0.1], [0.1, 0.5, 0.5, 0.9])
    )
    assert at(crossed, 60) > 0.95
    assert at(added, 60) < 0.2
    assert mix_table(crossed).shape == (2, 4)
    assert 'term = "x"\ndirection = "b > a"' in how_to_state(study)


def test_people_who_change_over_blocks_give_the_power_for_a_trend():
    result = power(changed("strategy-learning", board={}), settings=few(participants=(40,)))
    assert at(result, 40) > 0.8
    assert result.sample_sizes["false_alarms"].max() < 0.15
    assert mix_table(result).loc["TTB", "Noncompensatory"].startswith("30% → ")
    trend = replace(result, effect={"estimate": 0.2, "first": "", "contrast": "per block"})
    assert assumed_effect(trend).endswith("an effect of 20 percentage points per block.")


def test_a_pilot_gives_the_people():
    rules = {"no_deadline": "ignore+wadd", "deadline": "ignore+ttb"}
    runs = {name: simulate("time-pressure", 30, model, Noise(0.05)).trials for name, model in rules.items()}
    pilot = estimate(pd.concat(trials[trials["condition"] == name] for name, trials in runs.items()))
    assert power("time-pressure", settings=few(like=pilot)).effect["estimate"] > 0.6
    elsewhere = power("jekel2014-exp2", settings=few(like=pilot))
    assert elsewhere.settings.noise.error_rate == pytest.approx(0.05, abs=0.03)


def test_a_difference_in_delta_needs_the_size_of_a_t_test():
    study = load_study("graded-cues")
    result = power(study, delta_mix(study, [0.25, 0.2], 0.05), few())
    # With d = 1 a one-sided t test needs 14 a group for 80%; error in the estimated Δ adds a little.
    assert 24 <= result.sample_sizes["participants"][0] <= 38


def test_the_lower_bound_of_power_rises_where_all_studies_are_significant():
    result = power("time-pressure", settings=few(participants=(2000,)))
    assert result.curve["low"].tail(3).is_monotonic_increasing
    assert result.curve["low"].iloc[-1] > 0.99
    assert result.sample_sizes["high"].notna().all()


def test_a_term_that_simulated_people_lack_is_refused():
    with pytest.raises(InputError, match="the hypothesis is about age"):
        power(changed("jekel2014-exp2", {"term": "age", "direction": "increase"}))


def test_figure_1_marks_each_condition_in_the_panel_of_its_pos():
    study = load_study("jekel2014-exp2")
    moved = study.conditions[0].model_copy(update={"base_rate": 0.55, "discrimination_rate": 0.5})
    figure = success_figure(study.model_copy(update={"conditions": (moved, study.conditions[1])}))
    marked = {axes.get_title(): [text.get_text() for text in axes.texts] for axes in figure.axes}
    assert marked == {
        "pos = 0.5": [],
        "pos = 0.6": ["high base rate"],
        "pos = 0.7": [],
        "pos = 0.8": [],
        "pos = 1": ["high discrimination rate"],
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("high,ignore+ttb,1", "row 2: The study has no condition 'high'"),
        ("high_base_rate,tbb,1", "row 2: There is no model"),
        ("high_base_rate,ignore+ttb,-1", "row 2: The share"),
        ("high_base_rate,ignore+ttb,", "row 2: The share"),
        ("high_base_rate,ignore+ttb,1", "nobody in the condition high_discrimination_rate"),
    ],
)
def test_a_faulty_mix_is_named(tmp_path, row, message):
    (tmp_path / "mix.csv").write_text(f"condition,model,share\n{row}\n")
    study = load_study("jekel2014-exp2")
    with pytest.raises(InputError, match=message):
        power(study, read_mix(tmp_path / "mix.csv", study))


def test_the_command_drafts_a_preregistration_and_takes_a_mix_as_a_spreadsheet_saves_it(cuelab, tmp_path):
    (tmp_path / "mine.csv").write_text(
        "Condition;Model;Share\nHigh_Base_Rate;Base_Rate+WADD;0,9\nhigh_base_rate;unclassified;0,1\n"
        "high_discrimination_rate;discrimination_rate+ttb;3\n"
    )
    options = "--mix", "mine.csv", "--studies", 100, "--participants", 51, "--out", "out"
    said = cuelab("design", "power", "jekel2014-exp2", *options).stdout
    assert "with 50 (51 cannot be shared equally among 2 groups)" in said
    assert read_table(tmp_path / "out" / "mix.csv")["share"].tolist() == ["0.9", "0.1", "1"]
    text = " ".join(each.text for each in docx.Document(tmp_path / "out" / "preregistration.docx").paragraphs)
    needed = read_table(tmp_path / "out" / "sample_sizes.csv")["participants"].iloc[0]
    assert f"needs {needed} participants for 80% power" in text
    assert "who use the discrimination rate is higher in “high discrimination rate”" in text
    assert "in the direction of the hypothesis, one-sided at α = .05" in text
