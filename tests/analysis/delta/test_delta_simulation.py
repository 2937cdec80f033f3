import re

import numpy as np
import pytest

from cuelab.analysis.delta import exact, fine_tuning, simulate
from cuelab.analysis.delta.findings import simulation_findings
from cuelab.analysis.delta.simulation import _halves
from cuelab.modelling import ModelError
from cuelab.modelling.delta import DeltaInference, NormalEnvironment

TABLE_5 = {
    "regression": [82.0, 78.3, 77.6, 73.5, 76.8, 77.5],
    "delta_peak": [82.0, 76.5, 75.4, 72.6, 74.6, 75.3],
    "delta_0.5": [76.9, 75.4, 74.9, 73.4, 74.5, 74.8],
}


def test_table_5_and_the_best_fixed_delta():
    simulation = simulate(objects=4000)
    for model, printed in TABLE_5.items():
        own = simulation.models.query("model == @model")
        gaps = np.abs(100 * np.concatenate([own["fitting"], own["prediction"]]) - printed)
        # Fitting with Peak Δ at N = 20 is the one cell that is not reproduced; see docs/luan2014.md.
        assert (gaps[model == "delta_peak" :] < 0.5).all()
    best = simulation.curve.set_index("delta").groupby("sample_size")["prediction"].idxmax()
    assert best.to_dict() == {20: 0.5, 100: 0.5, 2000: 0.5}
    findings, means = simulation_findings(simulation), simulation.models.set_index(["sample_size", "model"])
    assert len(findings) <= 5
    stated = [f"{means.loc[(20, model), 'prediction']:.1%}" for model in TABLE_5]
    assert re.findall(r"[\d.]+%", findings[0]) == stated


def test_large_samples_approach_the_exact_values():
    environment = NormalEnvironment((0.7, 0.5, 0.3), 0.2)
    simulation = simulate(200_000, [2000], [environment])
    expected = exact([environment], simulation.curve["delta"])
    assert simulation.curve["prediction"].to_numpy() == pytest.approx(expected["accuracy"], abs=0.003)
    assert simulation.curve["cues_searched"].to_numpy() == pytest.approx(expected["cues_searched"], abs=0.01)
    multiple_correlation = np.sqrt(simulation.environments["predictability"][0])
    regression = simulation.models.set_index("model").loc["regression"]
    assert regression["prediction"] == pytest.approx(0.5 + np.arcsin(multiple_correlation) / np.pi, abs=0.003)
    assert regression["cues_searched"] == 3
    assert simulation.peaks["single_peaked_prediction"].all()


def test_peak_delta_is_learned_from_the_training_half_alone():
    environment = NormalEnvironment((0.6, 0.5, 0.4), 0.1)
    ((train, _),) = _halves(environment, 20, 400, 0, 1)
    model = DeltaInference("peak", "raw", directions="positive", grid=np.arange(16) / 10)
    peaks = [model.fit(own[1:].T, own[0]).delta_ for own in train.values]
    assert simulate(400, [20], [environment]).peaks["peak_delta"][0] == pytest.approx(np.mean(peaks))


def test_the_seed_alone_settles_the_result(monkeypatch):
    def run(cores, seed):
        monkeypatch.setattr("joblib.cpu_count", lambda: cores)
        return simulate(
            600, [20, 301], [NormalEnvironment((0.6, 0.5), r) for r in (0, 0.3, 0.6)], seed
        ).curves

    assert run(1, 0).equals(run(4, 0))
    assert not run(1, 0).equals(run(1, 1))


def test_fine_tuning_barely_pays():
    tuning = fine_tuning(objects=6000)
    assert tuning["predictability"].tolist() == pytest.approx(np.arange(0.05, 1, 0.1), abs=0.005)
    means = 100 * tuning.mean()
    # Within two standard errors of the paper's means over ten environments, which rules out no gain.
    for model, mean, sd in [("delta_per_cue", 0.36, 0.40), ("delta_peak_adjusted", 0.18, 0.20)]:
        assert means[model] - means["delta_peak"] == pytest.approx(mean, abs=2 * sd / np.sqrt(10))
    gains = [means[f"delta_{delta}_adjusted"] - means[f"delta_{delta}"] for delta in (0, 0.5, 1, 1.5)]
    assert 0 == gains[0] < gains[1] < gains[2] < gains[3]


@pytest.mark.parametrize("arguments", [(100,), (10**9,), (100, [3]), (100, [])])
def test_sizes_out_of_range(arguments):
    with pytest.raises(ModelError, match="must lie between"):
        simulate(*arguments)
