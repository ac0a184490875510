import json

import numpy as np
import pytest
from click.testing import CliRunner
from scenes import TARGET, follow, scene, walk
from scipy.special import expit

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.backends.calibrations import onnx_calibration
from circulant_tracker_ros.backends.hybrid.refiner import SHIPPED
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.evaluation.sequences import find_sequences
from circulant_tracker_ros.evaluation.vanishing import CASES
from circulant_tracker_ros.tracking.tracker import create_parts
from circulant_tracker_ros.training.calibration import logistic_regression, observe, trials


def test_the_regression_finds_true_weights_and_refuses_negative_ones():
    random = np.random.default_rng(0)
    inputs = np.c_[np.ones(20000), random.normal(1, 2, (20000, 2))]
    outcome = random.random(20000) < expit(inputs @ (-1, 0.8, 0))
    assert logistic_regression(inputs, outcome, np.ones(20000)) == pytest.approx(
        [-1, 0.8, 0], abs=0.06
    )
    assert logistic_regression(inputs, ~outcome, np.ones(20000))[1] == 0


def test_a_cue_that_hardly_varies_gets_no_great_weight():
    random = np.random.default_rng(0)
    outcome = random.random(20000) < 0.5
    inputs = np.c_[np.ones(20000), 0.001 * outcome + random.normal(0, 0.002, 20000)]
    assert logistic_regression(inputs, outcome, np.ones(20000))[1] < 30


def calibrate(clips, out, *trackers, starts=1):
    options = [f"--starts={starts}", *(f"--tracker={tracker}" for tracker in trackers)]
    return CliRunner().invoke(main, ["calibrate", str(clips), *options, f"--out={out}", "--jobs=1"])


def confidences(backend, **settings):
    """On the target, and once it is gone."""
    tracker = create_tracker(backend, **settings)
    tracker.start(scene(TARGET), TARGET)
    present = follow(tracker, map(scene, walk(20)))[-1].confidence
    return present, follow(tracker, [scene()] * 3)[-1].confidence


def test_the_trials_are_the_sequences_and_every_way_of_vanishing(clips):
    names = [trial.name for trial in trials(find_sequences(clips))]
    assert names[:3] == ["a", "b", "c"]
    assert [name.split("+")[1] for name in names[3:]] == list(CASES)


def test_each_start_is_a_run_of_its_own(clips):
    sequence, calibration = find_sequences(clips)[0], create_parts("kcf", {})[1]
    runs = observe("kcf", {"check_time": 0}, calibration, 3, sequence)
    assert [len(run.iou) for run in runs] == [len(sequence.boxes) - 1] * 3
    assert all(np.flatnonzero(run.iou < 0.7).tolist() == [2] for run in runs)  # marked absent
    assert len({run.inputs.tobytes() for run in runs}) == 3


def test_a_json_file_holds_the_named_backends_and_is_used(clips, tmp_path):
    out = tmp_path / "fit.json"
    assert calibrate(clips, out, "csk", "kcf", starts=2).exit_code == 0
    assert list(json.loads(out.read_text())) == ["csk", "kcf"]
    present, gone = confidences("kcf", confidence_calibration=out)
    assert gone < 0.2 < 0.6 < present
    assert present != confidences("kcf")[0]


def test_a_refiner_carries_its_calibration(clips, tmp_path):
    out = tmp_path / "refiner.onnx"
    assert calibrate(clips, out, "hybrid").exit_code == 0
    assert onnx_calibration(out).keys() == onnx_calibration(SHIPPED).keys() == {"presence", "fit"}
    present, gone = confidences("hybrid", refiner=out)
    assert gone < 0.2 < present  # eight frames a clip make only a rough fit
    assert present != confidences("hybrid")[0]


@pytest.mark.parametrize("trackers", [["kcf"], ["hybrid", "csk"]])
def test_weights_hold_only_their_own_backends_calibration(clips, tmp_path, trackers):
    result = calibrate(clips, tmp_path / "refiner.onnx", *trackers)
    assert "would hold hybrid's weights" in result.output
    assert not list(tmp_path.iterdir())
