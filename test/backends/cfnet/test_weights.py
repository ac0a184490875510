import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch", reason="cfnet needs torch")

from circulant_tracker_ros.backends.cfnet.architecture import Architecture  # noqa: E402
from circulant_tracker_ros.backends.cfnet.matlab import read_matlab  # noqa: E402
from circulant_tracker_ros.backends.cfnet.network import Network  # noqa: E402
from circulant_tracker_ros.backends.cfnet.settings import MotionSettings  # noqa: E402
from circulant_tracker_ros.backends.cfnet.weights import (  # noqa: E402
    SHIPPED,
    Weights,
    load_weights,
)

functional = torch.nn.functional


def altered(path, header=(), **arrays):
    with np.load(SHIPPED) as archive:
        stored = dict(archive)
    stored["header"] = json.dumps(json.loads(str(stored["header"])) | dict(header))
    np.savez(path, **{name: a for name, a in (stored | arrays).items() if a is not None})
    return path


def test_the_shipped_weights_are_small_trained_conv2():
    weights = load_weights()
    assert SHIPPED.stat().st_size < 1_000_000
    assert (weights.network.architecture.variant, weights.network.architecture.depth) == (
        "cfnet",
        2,
    )
    assert weights.training["step"] > 0


def test_the_shipped_weights_were_trained_on_no_footage_and_are_calibrated():
    weights = load_weights()
    assert not weights.training["training"]
    assert not weights.training["photographs"]
    assert weights.calibration.keys() == {"presence", "fit"}


def test_the_weights_of_0_1_0_track_as_they_did(release):
    program = """
import json
from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.media.synthetic import footage
first, *rest = footage(20, (320, 240), (40, 50), speed=5)
weights = RELEASE + "/circulant_tracker_ros/backends/cfnet/conv2.npz"
tracker = create_tracker("cfnet", weights=weights, recover=False, device="cpu")
tracker.start(*first)
boxes = [tracker.update(image).box for image, _ in rest]
""".replace("RELEASE", repr(str(release)))
    command = [sys.executable, "-c", program + "print(json.dumps(boxes))"]
    then, now = subprocess.check_output(command, cwd=release), {}
    exec(program, now)
    assert np.array(now["boxes"]) == pytest.approx(np.array(json.loads(then)), abs=0.05)


def test_no_image_overflows_the_shipped_weights_in_float16():
    bound = 128.0
    for layer in load_weights().network.embedding.layers:
        convolved = layer.conv.weight.abs().sum((1, 2, 3)) * bound
        norm = layer.norm
        spread = (convolved + norm.running_mean.abs()) / (norm.running_var + norm.eps).sqrt()
        bound = (spread * norm.weight.abs() + norm.bias.abs()).max()
        assert max(convolved.max(), bound) < torch.finfo(torch.float16).max


def test_a_file_gives_back_what_was_saved(tmp_path):
    network = Network(Architecture("cfnet-const", depth=1, crop_px=119, exemplar_px=71))
    Weights(network, MotionSettings(scale_step=1.02), {"note": "é"}).save(tmp_path / "no suffix")
    state = torch.get_rng_state()
    loaded = load_weights(tmp_path / "no suffix")
    assert torch.equal(state, torch.get_rng_state())
    assert loaded.network.architecture == network.architecture
    assert (loaded.tracking.scale_step, loaded.training) == (1.02, {"note": "é"})
    torch.testing.assert_close(loaded.network.state_dict(), network.state_dict())


def test_version_1_still_loads(tmp_path):
    """Users keep such files. Never change this one: add another for a new version."""
    header = """{"format": "circulant_tracker_ros.cfnet", "version": 1, "training": {},
        "architecture": {"variant": "cfnet", "depth": 1, "backbone": "", "crop_px": 79,
            "filters": 64, "exemplar_px": 71, "normalise": true},
        "tracking": {"scale_step": 1.1, "aspect_step": 1.0, "scale_penalty": 0.9,
            "scale_rate": 0.5, "window_weight": 0.2, "learning_rate": 0.01}}"""
    norm = {"weight": 2, "bias": 1, "running_mean": 3, "running_var": 360**2}
    arrays = {f"embedding.layers.0.norm.{k}": np.full(32, v, "f4") for k, v in norm.items()} | {
        "embedding.layers.0.norm.num_batches_tracked": np.array(0),
        "embedding.layers.0.conv.weight": np.ones((32, 3, 11, 11), "f4"),
        "embedding.gain": np.array(5, "f4"),
    }
    np.savez(tmp_path / "old.npz", header=header, **arrays)
    weights = load_weights(tmp_path / "old.npz")
    assert weights.tracking.scale_step == 1.1
    feature = weights.network.embedding(torch.full((1, 3, 11, 11), 129.0))[0, 0].item()
    assert feature == pytest.approx(5 * 3 / (3**2 + 0.05) ** 0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"header": {"version": 3}}, "version 3, and this release reads up to 2"),
        ({"header": {"format": "other"}}, "not written by circulant-tracker"),
        ({"header": {"architecture": {"depth": 3}}}, "Missing key"),
        ({"header": {"tracking": {"scale_step": 9}}}, "scale_step must be from"),
        ({"header": {"calibration": [1]}}, r"a calibration is a JSON object; got \[1\]"),
        ({"embedding.gain": None}, "embedding.gain"),
        ({"embedding.gain": np.array(np.nan)}, "embedding.gain holds values that are not finite"),
    ],
)
def test_wrong_content_is_named(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        load_weights(altered(tmp_path / "weights.npz", **change))


def test_pickled_code_is_not_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(ValueError, match="cannot use the weights"):
        load_weights(altered(tmp_path / "weights.npz", extra=np.array([Touch()])))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [("none.npz", "No such file"), (".", "Is a directory"), ("a.MAT", "import-weights")],
)
def test_a_wrong_path_is_named(tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        load_weights(tmp_path / name)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1, exclude_max=True))
def test_a_cut_file_is_refused(tmp_path, share):
    whole = SHIPPED.read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(ValueError, match="cut short"):
        load_weights(tmp_path / "cut.npz")


def test_import_computes_what_matconvnet_would(tmp_path):
    """Against their order of steps, on a conv5 baseline whose batch norm has negative gains."""
    torch.manual_seed(0)
    layers = [(3, 96, 11, 2, 1, 2), (96, 256, 5, 1, 2, 1), (256, 384, 3, 1, 1, 0)]
    layers += [(384, 384, 3, 1, 2, 0), (384, 32, 3, 1, 2, 0)]
    pixels = expected = 255 * torch.rand(1, 3, 71, 71)
    values = {}
    for i, (inputs, outputs, kernel, stride, groups, pool) in enumerate(layers, 1):
        filters = torch.randn(outputs, inputs // groups, kernel, kernel) / 30
        bias, gain, offset, mean = torch.randn(4, outputs)
        deviation = 1 + torch.rand(outputs)
        values |= {f"br_conv{i}f": filters.permute(2, 3, 1, 0), f"br_conv{i}b": bias}
        expected = functional.conv2d(expected, filters, bias, stride, groups=groups)
        if i < 5:
            moments = torch.stack([mean, deviation], 1)
            values |= {f"br_bn{i}m": gain, f"br_bn{i}b": offset, f"br_bn{i}x": moments}
            expected = ((expected.movedim(1, 3) - mean) / deviation * gain + offset).movedim(3, 1)
            expected = functional.max_pool2d(expected.relu(), 3, pool) if pool else expected.relu()
    params = np.array(
        [(name, value.numpy()) for name, value in values.items()], [("name", "O"), ("value", "O")]
    )
    scipy.io.savemat(tmp_path / "net.mat", {"net": {"params": params}})

    network = read_matlab(tmp_path / "net.mat").network
    assert (network.architecture.variant, network.architecture.depth) == ("baseline", 5)
    torch.testing.assert_close(network.embedding(pixels), expected, rtol=1e-3, atol=1e-2)
