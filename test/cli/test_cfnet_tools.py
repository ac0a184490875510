"""`import-weights` and `export`."""

import json
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.evaluation.sequences import find_sequences
from circulant_tracker_ros.networks import runtime

torch = pytest.importorskip("torch", reason="cfnet needs torch")

from circulant_tracker_ros.backends.cfnet.weights import SHIPPED, load_weights  # noqa: E402


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize(
    "name", ["cfnet-conv1_gray_e55", "cfnet-conv2_e80", "baseline-conv3-on-cfnet-conv3_e100"]
)
def test_the_authors_networks_track(data, tmp_path, name):
    mat, out = data.parent / "models" / f"{name}.mat", tmp_path / "weights.npz"
    if not mat.exists():
        pytest.skip(f"{mat.name} is not in models/ beside CIRCULANT_DATA")
    assert run("import-weights", mat, "--out", out).exit_code == 0
    [deer] = find_sequences(data / "dev", only=["Deer"])
    first, *rest = islice(deer.frames(), 10)
    tracker = create_tracker("cfnet", weights=out, recover=False)
    tracker.start(first, deer.boxes[0])
    boxes = [tracker.update(image).box for image in rest]
    assert boxes[-1].iou(Box(*deer.boxes[9])) > 0.6


@pytest.mark.parametrize("content", [b"", b"MATLAB 5.0 MAT-file", SHIPPED.read_bytes()[:999]])
def test_import_refuses_another_kind_of_file(tmp_path, content):
    (tmp_path / "net.mat").write_bytes(content)
    result = run("import-weights", tmp_path / "net.mat", "--out", tmp_path / "out.npz")
    assert "is not one of the CFNet authors' networks" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["net.mat"]


def test_export_runs_in_onnxruntime_at_any_size_and_overwrites_nothing(tmp_path):
    onnx = pytest.importorskip("onnx", reason="export needs onnx")
    out = tmp_path / "embedding.onnx"
    result = run("export", "--out", out)
    assert result.exit_code == 0, result.output

    pixels = np.random.default_rng(0).uniform(0, 255, (3, 3, 64, 90)).astype(np.float32)
    expected = load_weights().network.embedding(torch.from_numpy(pixels)).detach().numpy()
    [features] = runtime.OnnxNetwork(out, "model").run({"pixels": pixels}, ["features"])
    np.testing.assert_allclose(features, expected, atol=1e-3)
    stored = {entry.key: entry.value for entry in onnx.load(out).metadata_props}
    assert json.loads(stored["architecture"])["depth"] == 2
    assert "exists already" in run("export", "--out", out).output
