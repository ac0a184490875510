import numpy as np
import pytest

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.backends.kcf import KcfSettings
from circulant_tracker_ros.networks.embedder import SHIPPED as EMBEDDER


def test_values_take_the_declared_type():
    settings = KcfSettings(learning_rate=1, cells=np.float32(32), kernel=" Linear", scale=np.False_)
    values = settings.learning_rate, settings.cells, settings.kernel, settings.scale
    assert list(map(repr, values)) == ["1.0", "32", "'linear'", "False"]


@pytest.mark.parametrize(
    ("backend", "settings", "message"),
    [
        ("kfc", {}, "one of csk, kcf, hybrid, cfnet; got 'kfc'"),
        ("csk", {"kernal": "linear"}, "no setting 'kernal'; it has .*kernel"),
        ("csk", {"kernel": "cubic"}, "one of gaussian, polynomial, linear"),
        ("csk", {"learning_rate": 2}, "from 0 to 1; got 2"),
        ("csk", {"learning_rate": float("nan")}, "finite"),
        ("csk", {"cells": 40.5}, "whole number"),
        ("csk", {"recover": "no"}, "true or false"),
        ("hybrid", {"refiner": "missing.onnx"}, "the refiner missing.onnx is not a file"),
        ("hybrid", {"spotter": "missing.onnx"}, "the spotter missing.onnx is not a file"),
        ("hybrid", {"refiner": __file__}, "not a network from train-refiner"),
        ("hybrid", {"refiner": EMBEDDER}, "not a network from train-refiner"),
    ],
)
def test_a_bad_setting_is_refused_by_name(backend, settings, message):
    with pytest.raises(ValueError, match=message):
        create_tracker(backend, **settings)
