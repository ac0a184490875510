import re

import pytest
from click.testing import CliRunner

from circulant_tracker_ros.backends.hybrid import HybridSettings
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.settings import Spec
from circulant_tracker_ros.training.space import search_space

SPECS = {
    "rate": Spec(0.03, "", 0, 1),
    "penalty": Spec(0.97, "", 0.5, 1),
    "unused": Spec(1.0, "", 1, 2),
    "cells": Spec(9, "", 0, 20),
    "kernel": Spec("a", "", choices=("a", "b")),
    "path": Spec("", ""),
}


def tune(clips, options):
    pytest.importorskip("optuna", reason="tune needs optuna")
    return CliRunner().invoke(main, ["tune", str(clips), "--jobs", "1", *options.split()])


def ranges(*wanted):
    return {name: (spec.low, spec.high) for name, spec in search_space(SPECS, wanted).items()}


def test_ranges_lie_around_the_defaults_unless_given():
    assert ranges() == {"rate": pytest.approx((0.01, 0.09)), "penalty": pytest.approx((0.91, 0.99))}
    assert ranges("cells", " rate = 0.2 : 0.1", "unused") == {
        "cells": (3, 20),
        "rate": (0.1, 0.2),
        "unused": (1, 2),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speed", "cannot vary 'speed'"),
        ("rate=0.1", "rate=LOW:HIGH"),
        ("rate=0:2", "rate must be from 0 to 1"),
        ("rate=nan:1", "finite"),
        ("kernel=a:b", "not a number"),
        ("path", "not a number"),
    ],
)
def test_a_bad_range_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        ranges(text)


def test_searches_share_a_study_and_report_its_best(clips, tmp_path):
    options = f"--backend csk --no-recover --trials 3 --storage sqlite:///{tmp_path}/tune.db"
    first = tune(clips, f"{options} --vary kernel --vary learning-rate=0:0.5 --seed 0")
    second = tune(clips, f"{options} --vary window --seed 1")
    assert (first.exit_code, second.exit_code) == (0, 0), first.output + second.output
    assert "--kernel gaussian" in first.output.splitlines()[0]
    scores = re.findall(r"^AUC (\S+)", first.output + second.output, re.MULTILINE)
    assert len(scores) == 6
    assert f"Best: AUC {max(scores)} with --backend csk --no-recover --" in second.output
    assert "made with other sequences" in tune(clips, f"{options} --only a").output


def test_hybrid_has_settings_to_search(clips):
    result = tune(clips, "--backend hybrid --trials 3 --seed 0")
    assert result.exit_code == 0, result.output
    assert len(set(re.findall(r"^AUC (\S+)", result.output, re.MULTILINE))) > 1


def test_a_search_of_nothing_is_refused(clips):
    names = search_space(HybridSettings.specs(), ())
    fixed = " ".join(
        f"--{name.replace('_', '-')} {getattr(HybridSettings, name)}" for name in names
    )
    assert "no setting is left" in tune(clips, f"--backend hybrid {fixed}").output


def test_cfnets_best_settings_go_into_new_weights(clips, tmp_path):
    pytest.importorskip("torch", reason="cfnet needs torch")
    from circulant_tracker_ros.backends.cfnet.weights import load_weights

    options = "--backend cfnet --only a --trials 2 --vary scale-step=1.15:1.2 --scale-rate 0.125"
    result = tune(clips, f"{options} --out {tmp_path}/tuned.npz")
    assert result.exit_code == 0, result.output
    tuned = load_weights(tmp_path / "tuned.npz")
    assert 1.15 <= tuned.tracking.scale_step <= 1.2
    assert tuned.tracking.scale_rate == 0.125
    assert tuned.tracking.window_weight == load_weights().tracking.window_weight
    assert tuned.training["tuning"]["trials"] == 2


def test_tuned_weights_keep_their_calibration(tmp_path):
    pytest.importorskip("torch", reason="cfnet needs torch")
    from circulant_tracker_ros.backends.calibrations import store_calibration
    from circulant_tracker_ros.backends.cfnet.weights import load_weights
    from circulant_tracker_ros.cli.tune import _retuned

    store_calibration("cfnet", {}, {"bias": 2}, tmp_path / "mine.npz")
    _retuned(load_weights(tmp_path / "mine.npz"), {"scale_rate": 0.1}, {}).save(tmp_path / "tuned")
    assert load_weights(tmp_path / "tuned").calibration == {"bias": 2}
