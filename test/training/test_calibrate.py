import json

import numpy as np
import pytest
from circulant_tracker_ros.tracking.confidence import FITTED
from circulant_tracker_ros.training.disturbances import BEGIN, DISTURBANCES, END, disturbed
from click.testing import CliRunner
from scipy.special import expit

from circulant_tracker_ros.backends import BACKENDS
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.evaluation.sequences import Sequence
from circulant_tracker_ros.media.synthetic import footage, texture
from circulant_tracker_ros.training.calibration import logistic_regression


def test_the_regression_finds_true_weights_and_refuses_negative_ones():
    random = np.random.default_rng(0)
    inputs = np.c_[np.ones(20000), random.normal(1, 2, (20000, 2))]
    outcome = random.random(20000) < expit(inputs @ (-1, 0.8, 0))
    assert logistic_regression(inputs, outcome, np.ones(20000)) == pytest.approx(
        [-1, 0.8, 0], abs=0.06
    )
    assert logistic_regression(inputs, ~outcome, np.ones(20000))[1] == 0


@pytest.mark.parametrize("kind", DISTURBANCES)
def test_a_disturbance_hides_the_target_for_a_while_and_says_so(kind):
    images, boxes = zip(*footage(80, (160, 120), (24, 30), speed=0.5), strict=True)
    plain = Sequence("plain", np.array(boxes), np.zeros(80, bool), lambda: iter(images))
    changed = disturbed(plain, kind, texture(100, 100, seed=5))
    shown, middle = list(changed.frames()), (BEGIN + END) // 2
    x, y, width, height = map(round, boxes[middle])
    target = np.s_[y : y + height, x : x + width]
    assert changed.absent[middle]
    assert np.abs(shown[middle][target] - images[middle][target].astype(int)).mean() > 15
    for index in (BEGIN - 1, END):
        assert np.array_equal(shown[index], images[index])
        assert changed.boxes[index] == pytest.approx(boxes[index])


def test_calibrate_replaces_only_the_named_backend(clips, tmp_path):
    out = tmp_path / "confidence.json"
    arguments = ["calibrate", str(clips), "--tracker", "kcf", "--out", str(out)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    shipped, fitted = json.loads(FITTED.read_text()), json.loads(out.read_text())
    assert set(shipped) == set(BACKENDS)
    assert [name for name in shipped if shipped[name] != fitted[name]] == ["kcf"]
    assert len(fitted["kcf"]["presence"]) == len(shipped["kcf"]["presence"])
