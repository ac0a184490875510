"""The backends are held to their scores on real footage.

The sequences are ones that are not won or lost by a hair, so that the scores hold on other CPUs
and library versions. When a change raises a score, raise it in baseline.json too.
"""

import json
from pathlib import Path

import pytest

from circulant_tracker_ros.evaluation.metrics import mean_scores
from circulant_tracker_ros.evaluation.runner import evaluate
from circulant_tracker_ros.evaluation.sequences import find_sequences

BASELINE = json.loads(Path(__file__).with_name("baseline.json").read_text())
SLACK = 0.03  # for the mean
SEQUENCE_SLACK = 0.05


def scores(tracker, folder, names=()):
    results = evaluate(tracker, find_sequences(folder, only=names), jobs=1)
    return mean_scores(result.scores for result in results)


@pytest.mark.parametrize("backend", BASELINE)
def test_each_sequence_has_the_auc_of_the_baseline(data, backend):
    if backend == "cfnet":
        pytest.importorskip("torch", reason="cfnet needs torch")
    expected = BASELINE[backend]
    results = evaluate(backend, find_sequences(data / "dev", only=list(expected)), jobs=1)
    falls = {result.sequence: expected[result.sequence] - result.scores.auc for result in results}
    assert {name: fall for name, fall in falls.items() if fall > SEQUENCE_SLACK} == {}
    assert sum(falls.values()) / len(falls) < SLACK


def test_the_default_keeps_to_its_person_in_a_crowd(data):
    score = scores("hybrid", data / "people", ["TUD-*"])
    assert score.strayed <= 1 / 8
    assert score.sure_and_wrong < 0.05
    assert score.followed > 0.62


def test_csk_has_the_precision_of_its_paper(data):
    assert scores("csk:recover=false", data / "mil").precision >= 0.8


def test_the_default_reports_a_real_absence_and_comes_back(data):
    score = scores("hybrid", data / "absence", ["04_pedestrian2"])
    assert score.absence_reported > 0.85
    assert score.sure_and_wrong < 0.03
    assert score.f > 0.7
    assert score.confident_and_right > 0.9
