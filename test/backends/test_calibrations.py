import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros.backends import BACKENDS
from circulant_tracker_ros.backends.calibrations import onnx_calibration, store_calibration
from circulant_tracker_ros.backends.hybrid.refiner import SHIPPED as REFINER
from circulant_tracker_ros.media.frame import ArrayFrame
from circulant_tracker_ros.media.synthetic import footage
from circulant_tracker_ros.networks.metadata import read_metadata, with_metadata

FITTED = {"weights": {"peak": 1.5, "é": -2}, "levels": [0.125] * 40}  # its length takes two bytes

# By backend: the setting that names its weights, their file, and the module that knows that file.
WEIGHTS = {
    "hybrid": ("refiner", "hybrid/refiner.onnx", "hybrid.backend"),
    "cfnet": ("weights", "cfnet/conv2.npz", "cfnet.weights"),
}
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="cfnet needs torch")
with_weights = pytest.mark.parametrize("name", ["hybrid", pytest.param("cfnet", marks=needs_torch)])


def naming(name, path):
    return {WEIGHTS[name][0]: str(path)}


def create(name, path=""):
    return BACKENDS[name].create(BACKENDS[name].settings(**naming(name, path)))


def found(backend):
    (first, box), (second, _) = footage(2, (160, 120), (30, 30))
    backend.start(ArrayFrame(first), box)
    frame = ArrayFrame(second)
    return backend.refine(frame, next(backend.locate(frame, [box])[0]), None).box


@with_weights
def test_a_calibration_travels_with_the_weights_and_changes_nothing_else(name, tmp_path):
    store_calibration(name, {}, FITTED, tmp_path / "mine")
    backend = create(name, tmp_path / "mine")
    assert backend.calibration == FITTED
    assert found(backend) == found(create(name))


@with_weights
def test_a_new_calibration_replaces_the_old_even_in_place(name, tmp_path):
    path = tmp_path / "mine"
    store_calibration(name, {}, FITTED, path)
    store_calibration(name, naming(name, path), {"bias": 1}, path)
    assert create(name, path).calibration == {"bias": 1}
    assert b"levels" not in path.read_bytes()


@with_weights
def test_the_weights_of_0_1_0_take_the_shipped_calibration(name, release, tmp_path, monkeypatch):
    _, file, module = WEIGHTS[name]
    store_calibration(name, {}, FITTED, tmp_path / "shipped")
    monkeypatch.setattr(f"circulant_tracker_ros.backends.{module}.SHIPPED", tmp_path / "shipped")
    old = release / "circulant_tracker_ros/backends" / file
    assert create(name, old).calibration == FITTED
    store_calibration(name, naming(name, old), {"bias": 1}, tmp_path / "mine")
    assert create(name, tmp_path / "mine").calibration == {"bias": 1}


@with_weights
def test_0_1_0_reads_calibrated_weights(name, release, tmp_path):
    old = release / "circulant_tracker_ros/backends" / WEIGHTS[name][1]
    store_calibration(name, naming(name, old), FITTED, tmp_path / "mine")
    program = f"""
import circulant_tracker_ros as package
from circulant_tracker_ros.media.synthetic import footage
assert package.__file__.startswith({str(release)!r})
(first, box), (second, _) = footage(2, (160, 120), (30, 30))
mine = {naming(name, tmp_path / "mine")}
trackers = package.create_tracker({name!r}), package.create_tracker({name!r}, **mine)
for tracker in trackers:
    tracker.start(first, box)
assert trackers[0].update(second) == trackers[1].update(second)
"""
    environment = os.environ | {"PYTHONPATH": str(release)}
    subprocess.run([sys.executable, "-c", program], cwd=release, env=environment, check=True)


@pytest.mark.parametrize("name", ["csk", "kcf"])
def test_a_backend_without_weights_has_a_calibration_but_cannot_store_one(name, tmp_path):
    assert isinstance(BACKENDS[name].create(BACKENDS[name].settings()).calibration, dict)
    with pytest.raises(ValueError, match=f"{name} has no weights"):
        store_calibration(name, {}, FITTED, tmp_path / "out")


@with_weights
@pytest.mark.parametrize("content", [None, b"", b"some text"], ids=["missing", "empty", "text"])
def test_unusable_weights_are_named_and_nothing_is_written(name, content, tmp_path):
    if content is not None:
        (tmp_path / "source").write_bytes(content)
    with pytest.raises(ValueError, match="source"):
        store_calibration(name, naming(name, tmp_path / "source"), FITTED, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("text", [b"", b'{"bias": ', b"[1]", b"null", b'{"\xff": 1}'], ids=repr)
def test_a_damaged_calibration_in_a_refiner_is_named(text, tmp_path):
    path = tmp_path / "mine.onnx"
    path.write_bytes(with_metadata(REFINER.read_bytes(), "calibration", text))
    with pytest.raises(ValueError, match=r"cannot read the calibration in .*mine\.onnx"):
        create("hybrid", path)


def test_metadata_that_is_cut_anywhere_is_refused():
    model = REFINER.read_bytes()
    whole = with_metadata(model, "note", b"x" * 200)
    for end in range(len(model) + 1, len(whole)):
        with pytest.raises(ValueError, match="cut short"):
            read_metadata(whole[:end], "note")


@given(st.binary(max_size=30))
def test_any_bytes_give_a_value_error_at_worst(noise):
    try:
        text = read_metadata(REFINER.read_bytes() + noise, "note")
    except ValueError:
        return
    assert text is None


def test_the_onnx_package_agrees_both_ways_and_other_metadata_stays(tmp_path):
    onnx = pytest.importorskip("onnx", reason="the independent reader is the onnx package")
    path, model = tmp_path / "mine.onnx", onnx.load(REFINER)
    onnx.helper.set_model_props(model, {"calibration": '{"bias": 1}', "author": "é"})
    onnx.save(model, path)
    assert onnx_calibration(path) == {"bias": 1}

    store_calibration("hybrid", naming("hybrid", path), {"bias": 2}, path)
    written = onnx.load(path)
    onnx.checker.check_model(written)
    assert written.graph == model.graph
    entries = [(entry.key, entry.value) for entry in written.metadata_props]
    assert entries == [("author", "é"), ("calibration", '{"bias": 2}')]
