import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuelab.analysis.delta import MODELS, Plan, compare, comparison, describe, splits
from cuelab.analysis.delta.description import as_array
from cuelab.analysis.delta.differences import differences
from cuelab.analysis.delta.findings import comparison_findings
from cuelab.analysis.delta.models import model_named
from cuelab.analysis.delta.report import comparison_report
from cuelab.data.environments import Columns, read_environments, real_environment
from cuelab.modelling import ModelError
from cuelab.modelling.delta import DeltaInference
from cuelab.modelling.delta.environments import dip


def simulated(objects=40, cues=3, noise=1.0, name="simulated"):
    rng = np.random.default_rng([objects, cues])
    table = pd.DataFrame(rng.normal(size=(objects, cues)).round(1)).add_prefix("cue")
    table["y"] = (table @ 0.7 ** np.arange(cues) + noise * rng.normal(size=objects)).round(1)
    return real_environment(table, "y", name=name)


@pytest.fixture(scope="module")
def published(shared):
    return read_environments(shared / "environments")


def test_descriptions_are_those_of_appendix_c(shared, published):
    index, described = pd.read_csv(shared / "environments" / "index.csv"), describe(published)
    ours = described[["objects", "cues", "correlation_1", "correlation_2", "correlation_3", "redundancy"]]
    np.testing.assert_allclose(ours, index[["cases", "cues", "r1", "r2", "r3", "redundancy"]], atol=5.1e-5)


def test_the_papers_findings_in_real_environments(published):
    result = compare(
        published, Plan(splits=40, models=["delta_zero", "delta_peak", "take_the_best", "regression"])
    )
    means = result.models.set_index("model")
    assert means.loc["delta_zero", "cues_searched"] == pytest.approx(1.14, abs=0.05)
    assert (
        means.loc["regression", "fitting"]
        > means.loc["delta_peak", "fitting"]
        > means.loc["delta_zero", "fitting"]
    )
    assert np.ptp(means["prediction"].drop("take_the_best")) < 0.01
    assert (
        result.differences.set_index(["model", "reference"]).loc[("take_the_best", "delta_zero"), "high"] < 0
    )


def test_all_pairs_of_the_diamonds(shared):
    (diamonds,) = read_environments(shared / "untidy" / "diamonds.csv", Columns("price", ["carat"]))
    tracemalloc.start()
    curve = compare(diamonds, Plan(1, models=["delta_zero"])).curve
    assert tracemalloc.get_traced_memory()[1] < 50e6
    tracemalloc.stop()
    # Kendall's tau-b gives concordant minus discordant pairs independently.
    carat, price = diamonds.cues["carat"], diamonds.criterion
    untied = [(len(price) ** 2 - (own.value_counts() ** 2).sum()) / 2 for own in (carat, price)]
    lead = stats.kendalltau(carat, price).statistic * np.sqrt(untied[0] * untied[1])
    assert curve["fitting"][0] == pytest.approx(0.5 + lead / untied[1] / 2, abs=1e-12)


def test_each_model_scores_as_if_fitted_alone_on_the_same_splits():
    environment, names = (
        simulated(noise=0.5),
        [*MODELS, "delta_0.1", "delta_per_cue", "delta_peak_tau_adjusted"],
    )
    means = compare(environment, Plan(0.6, 3, names, seed=5)).models.set_index("model")
    train, test = splits.Splits(as_array(environment), 24, range(3), 5).samples()
    for part, rest in zip(train.criterion, test.criterion, strict=True):
        assert sorted([*part, *rest]) == sorted(environment.criterion)
    for name in names:
        scores = []
        for learn, predict in zip(train.values, test.values, strict=True):
            model = model_named(name).fit(learn[1:].T, learn[0])
            fitting, prediction = (model.score(own[1:].T, own[0]) for own in (learn, predict))
            scores.append([fitting, prediction, model.cues_searched(predict[1:].T, predict[0])])
        assert means.loc[name].iloc[1:4].tolist() == pytest.approx(np.mean(scores, axis=0)), name


def test_the_curve_and_its_peak_are_learned_from_the_training_objects_alone():
    environment = simulated(noise=2)
    result = compare(environment, Plan(0.5, 6, ["regression"]))
    train, test = splits.Splits(as_array(environment), 20, range(6), 0).samples()
    curves, peaks = {"fitting": [], "prediction": []}, []
    for learn, predict in zip(train.values, test.values, strict=True):
        model = DeltaInference("peak").fit(learn[1:].T, learn[0])
        peaks.append(model.delta_)
        for curve, own in zip(curves.values(), (learn, predict), strict=True):
            curve.append(model.curve(own[1:].T, own[0])["accuracy"])
    assert result.peaks["peak_delta"][0] == pytest.approx(np.mean(peaks))
    for measure, curve in curves.items():
        assert result.curve[measure].to_numpy() == pytest.approx(np.mean(curve, axis=0))
        assert result.peaks[f"dip_{measure}"][0] == pytest.approx(dip(np.mean(curve, axis=0)))


def test_a_training_share_that_leaves_no_pair_is_said_to_be_changed():
    notes = compare(simulated(), Plan([0.01, 0.5, 0.99, 1], 2, ["regression"])).notes
    assert re.findall(r"(\d+) of 40 objects were for training", " ".join(notes)) == ["2", "38"]


def test_a_delta_in_per_cent_is_refused_where_it_would_never_decide():
    with pytest.raises(ModelError, match=r"For 18%, write delta_0\.18"):
        Plan(models=["delta_18"])
    assert Plan(models=["delta_1.5"], units="z").named_models["delta_1.5"].delta == 1.5


def test_cores_and_batches_do_not_change_the_result(monkeypatch):
    environment, plan = simulated(), Plan(splits=12)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    whole = compare(environment, plan)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.setattr(splits, "WORK_AT_ONCE", 1)
    assert compare(environment, plan).models.equals(whole.models)
    assert not compare(environment, Plan(splits=12, seed=1)).models.equals(whole.models)


def test_the_whole_sample_is_fitted_once_and_nothing_predicted():
    result = compare(simulated(), Plan(1, models={"mine": DeltaInference(0.2)}))
    assert result.models["fitting"][0] == result.curve.set_index("delta")["fitting"][0.2]
    assert result.models["prediction"].isna().all()
    assert result.differences.empty
    assert result.peaks["splits"].tolist() == [1]


def test_the_minimal_training_size_is_the_first_at_which_gemm_is_reliable():
    environment = simulated(cues=8)
    objects = compare(environment, Plan("minimal", 20, ["gemm"])).peaks["training_objects"][0]
    around = compare(
        environment, Plan([(objects - 4) / 40, objects / 40], 20, ["gemm"])
    ).models_by_environment
    assert around["estimated"][0] < 0.6 <= around["estimated"][1]
    assert around["prediction"].isna().tolist() == [True, False]


def test_more_cues_than_objects_leave_only_gemm_without_a_result():
    result = compare([simulated(8, 12, name="wide"), simulated()], Plan(splits=5))
    assert result.models["model"][result.models["prediction"].isna()].tolist() == ["gemm", "gemm_without_bic"]
    assert any("gemm" in note and "wide 0%" in note for note in result.notes)


def test_splits_with_one_value_of_the_criterion_are_left_out_and_counted():
    table = pd.DataFrame({"y": [0, 0, 0, 0, 0, 0, 1, 1], "x": [0.1, 0.5, 0.3, 0.2, 0.7, 0.4, 5, 6]})
    result = compare(real_environment(table, "y"), Plan(splits=50, models=["delta_zero", "regression"]))
    assert result.models["fitting"].tolist() == [1, 1]
    assert result.models["prediction"].between(0.5, 1).all()
    assert "tied on the criterion" in result.notes[0]


def test_only_the_default_number_of_splits_is_scaled_down(monkeypatch):
    environment, plan = simulated(), Plan(models=["tallying"])
    one_split = splits.Splits(as_array(environment), 20, range(1), 0).work(plan.named_models)
    monkeypatch.setattr(comparison, "WORK", 5.5 * one_split)
    assert "from 500 splits to 5" in compare(environment, plan).notes[0]
    monkeypatch.setattr(comparison, "WORK", 1)
    with pytest.raises(ModelError, match="--splits"):
        compare(environment, plan)
    asked = compare(environment, Plan(splits=7, models=["tallying"]))
    assert (asked.peaks["splits"][0], asked.notes) == (7, [])


def test_intervals_are_paired_t_intervals_widened_for_overlap():
    accuracies = np.random.default_rng(0).normal(size=(9, 2))
    expected = stats.ttest_rel(accuracies[:, 1], accuracies[:, 0]).confidence_interval()
    with_gap = np.vstack([accuracies, [1, np.nan]])
    plain, widened = (differences(with_gap, ["a", "b"], overlap).iloc[0] for overlap in (0, 1))
    assert (plain["low"], plain["high"], plain["n"]) == pytest.approx((*expected, 9))
    assert widened["high"] - widened["low"] == pytest.approx(np.sqrt(10) * (expected.high - expected.low))


def test_a_comparison_widens_its_intervals_by_the_ratio_of_test_to_training_objects():
    environment, plan = simulated(), Plan(0.75, 6, ["delta_zero", "tallying"])
    scores = splits.Splits(as_array(environment), 30, range(6), 0).run(plan.named_models, "range").models
    gaps = scores[:, 1, 1] - scores[:, 0, 1]
    expected = stats.t.interval(0.95, 5, gaps.mean(), gaps.std(ddof=1) * np.sqrt(1 / 6 + 10 / 30))
    assert compare(environment, plan).differences.loc[0, ["low", "high"]].tolist() == pytest.approx(expected)


def test_environments_are_independent_and_get_plain_intervals():
    result = compare(
        [simulated(n, name=str(n)) for n in (30, 35, 40)], Plan(0.5, 4, ["delta_zero", "tallying"])
    )
    zero, tallying = result.models_by_environment["prediction"].to_numpy().reshape(3, 2).T
    expected = stats.ttest_rel(tallying, zero).confidence_interval()
    assert result.differences.loc[0, ["low", "high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("models", [["regression", "tallying"], ["tallying", "regression"]])
def test_a_clear_lead_names_the_winner(models):
    result = compare(simulated(400, noise=0.2), Plan(0.5, 10, models))
    lead, low, high = 100 * result.differences.loc[0, ["difference", "low", "high"]].abs()
    first = comparison_findings(result)[0]
    assert "regression is the best model" in first
    assert (
        f"{lead:.1f} points ahead of tallying (95% interval {min(low, high):.1f} to {max(low, high):.1f})"
        in first
    )


def test_a_lead_within_its_interval_names_no_winner():
    result = compare(simulated(), Plan(0.5, 20, ["regression", "delta_zero"]))
    gap = result.differences.iloc[0]
    assert gap["low"] < 0 < gap["high"]
    assert abs(gap["difference"]) > 0.005
    assert "no model is clearly the best" in comparison_findings(result)[0]


def test_the_penguins_have_no_winner_and_their_cues_keep_their_direction(shared):
    (penguins,) = read_environments(shared / "untidy" / "penguins_raw.csv", Columns("Body Mass (g)"))
    models = ["regression", "bayesian_regression", "delta_zero"]
    for size in (0.5, 1):
        result = compare(penguins, Plan(size, 20, models))
        findings = comparison_findings(result)
        assert "no model is clearly the best" in findings[0]
        assert "Δ = 0" not in findings[0]
    row = result.environments.iloc[0]
    signed = [row[f"direction_{i}"] * row[f"correlation_{i}"] for i in (1, 2, 3)]
    expected = penguins.cues.corrwith(penguins.criterion)[[row[f"cue_{i}"] for i in (1, 2, 3)]]
    assert signed == pytest.approx(expected.tolist())
    assert "(r = −0.54)" in " ".join(findings)
    assert len(findings) <= 5


@pytest.mark.parametrize(
    "settings",
    [
        {"train": 0},
        {"train": 50},
        {"train": "half"},
        {"train": []},
        {"splits": 0},
        {"models": ["ttb"]},
        {"units": "cm"},
    ],
)
def test_wrong_plans(settings):
    with pytest.raises(ModelError):
        Plan(**settings)


def test_the_report_has_figures_6_to_10_and_keeps_names_as_text(tmp_path):
    environments = [simulated(name="<b>$a$</b>"), simulated(30, 1, name="one cue")]
    report = comparison_report(compare(environments, Plan([0.5, 1, "minimal"], 4)), tmp_path)
    numbers = {int(path.name.split("_")[0].removeprefix("figure")) for path in tmp_path.glob("figures/*.svg")}
    assert numbers == {4, 6, 7, 8, 9, 10}
    assert "&lt;b&gt;$a$" in report.read_text(encoding="utf-8")
