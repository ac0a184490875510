"""CFNet's `train`, from its examples to its command."""

import os
import socket
import subprocess
import sys

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.backends.cfnet.architecture import Architecture
from circulant_tracker_ros.cli.main import main
from circulant_tracker_ros.evaluation.sequences import find_sequences
from circulant_tracker_ros.media.synthetic import footage

torch = pytest.importorskip("torch", reason="train needs torch")
pytest.importorskip("matplotlib", reason="train needs matplotlib")

from circulant_tracker_ros.backends.cfnet.weights import load_weights  # noqa: E402
from circulant_tracker_ros.training.cfnet.invented import Invented  # noqa: E402
from circulant_tracker_ros.training.cfnet.objective import Objective  # noqa: E402
from circulant_tracker_ros.training.cfnet.tracks import TrackCrops  # noqa: E402
from circulant_tracker_ros.training.cfnet.views import Views  # noqa: E402
from circulant_tracker_ros.training.cfnet.warps import Warps  # noqa: E402
from circulant_tracker_ros.training.synthesis.material import Sources, read_material  # noqa: E402

SMALL = "--depth 1 --crop-px 103 --exemplar-px 71 --batch 1 --device cpu"
MODULE = "-m", "circulant_tracker_ros.cli"


def command(clips, out, options):
    return ["train", str(clips), "--out", str(out), *SMALL.split(), *options.split()]


def train(clips, out, options):
    return CliRunner().invoke(main, command(clips, out, options))


def state(out):
    return load_weights(out / "weights.npz").network.state_dict()


@pytest.fixture(scope="module")
def tracks(clips, tmp_path_factory):
    tracks = [TrackCrops(each, tmp_path_factory.mktemp("crops")) for each in find_sequences(clips)]
    for track in tracks:
        track.cut(Architecture())
    return tracks


def test_views_show_the_target_at_their_offsets(tracks):
    """By the shipped network's judgement: the loss is lower with them than with their opposites."""
    assert tracks[0].frames.tolist() == [0, 1, 2, 4, 5, 6, 7]
    random, objective = np.random.default_rng(0), Objective(load_weights().network).eval()
    examples = [Views(Architecture(), tracks).draw(random) for _ in range(4)]
    views, offsets, misfits = (torch.tensor(np.stack(part)) for part in zip(*examples, strict=True))
    with torch.no_grad():
        loss, found = objective(views, offsets, misfits)
        assert found > 0.9
        assert loss < objective(views, -offsets, misfits)[0]


def test_training_lowers_the_loss_and_its_weights_track(clips, photos, tmp_path):
    result = train(clips, tmp_path, f"--steps 40 --check-every 20 --validate b --photos {photos}")
    assert result.exit_code == 0, result.output
    record = load_weights(tmp_path / "weights.npz").training
    assert (record["training"], record["validation"], record["step"]) == (["a", "c"], ["b"], 40)
    assert record["photographs"] == {photos.name: 1}
    assert cv2.imread(str(tmp_path / "loss.png")).std() > 5
    early, late = record["history"]
    assert late["validation_loss"] < early["validation_loss"]

    [clip] = find_sequences(clips, only=["b"])
    first, *rest = clip.frames()
    tracker = create_tracker("cfnet", weights=tmp_path / "weights.npz", recover=False)
    tracker.start(first, clip.boxes[0])
    boxes = [tracker.update(image).box for image in rest]
    assert boxes[-1].center == pytest.approx(clip.boxes[-1, :2] + (12, 15), abs=3)


def test_invented_targets_are_at_their_offsets(photos):
    torch.manual_seed(0)
    architecture, random = load_weights().network.architecture, np.random.default_rng(0)
    invented = Invented(read_material(Sources((photos,))), 16, Warps(architecture))
    examples = [Views(architecture, [], [], invented).draw(random) for _ in range(6)]
    views, offsets, misfits = (torch.tensor(np.stack(part)) for part in zip(*examples, strict=True))
    objective = Objective(load_weights().network).eval()
    with torch.no_grad():
        assert objective(views, offsets, misfits)[0] < objective(views, -offsets, misfits)[0]


def test_pictures_and_a_stem_train_with_footage_only_to_validate(clips, photos, tmp_path):
    from safetensors.torch import save_file

    filters = torch.randn(32, 3, 11, 11)
    filters[0] = 0
    save_file({"a": torch.ones(3), "b": filters}, stem := tmp_path / "stem.safetensors")
    options = f"--validate * --pictures {photos} --things 16 --stem {stem} --steps 2 --rate 0.001"
    result = train(clips, tmp_path / "run", f"{options} --workers 1")
    assert result.exit_code == 0, result.output
    record = load_weights(tmp_path / "run/weights.npz").training
    assert (record["training"], record["material"]) == ([], [photos.name])
    learnt = state(tmp_path / "run")["embedding.layers.0.conv.weight"].flatten(1)
    assert torch.cosine_similarity(learnt, filters.flatten(1))[1:].min() > 0.99
    assert learnt[0].norm() > 0.3  # a dead filter is left random
    wrong = train(clips, tmp_path / "other", f"--stem {stem} --kernel 7")
    assert "has no first layer of 32 filters of 7 x 7" in wrong.output


def test_batch_norm_is_frozen_for_most_of_a_run(clips, tmp_path):
    assert train(clips, tmp_path, "--steps 5").exit_code == 0
    batches = state(tmp_path)["embedding.layers.0.norm.num_batches_tracked"]
    assert batches == 2  # the views and the misfits of the first step


def test_imagenet_vid_is_trained_on(tmp_path):
    root = tmp_path / "ILSVRC"
    for seed, clip in enumerate(("train/part/one", "val/two")):
        images, notes = root / "Data/VID" / clip, root / "Annotations/VID" / clip
        images.mkdir(parents=True)
        notes.mkdir(parents=True)
        for index, (image, box) in enumerate(footage(3, (160, 120), (24, 30), seed=seed)):
            cv2.imwrite(str(images / f"{index:06}.JPEG"), image)
            edges = zip(("xmin", "ymin", "xmax", "ymax"), box.edges, strict=True)
            corners = "".join(f"<{name}>{edge:.0f}</{name}>" for name, edge in edges)
            item = f"<object><trackid>0</trackid><bndbox>{corners}</bndbox></object>"
            (notes / f"{index:06}.xml").write_text(f"<annotation>{item}</annotation>")
    result = train(root, tmp_path / "run", "--steps 1 --validate two*")
    assert result.exit_code == 0, result.output
    record = load_weights(tmp_path / "run/weights.npz").training
    assert (record["training"], record["validation"], record["step"]) == (["one-0"], ["two-0"], 1)


def test_a_killed_run_resumes_to_the_same_weights(clips, tmp_path):
    options, killed = "--steps 45 --check-every 15", tmp_path / "killed"
    arguments = [sys.executable, "-u", *MODULE, *command(clips, killed, options)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("step 15:") for line in process.stdout)
        process.kill()
    assert load_weights(killed / "weights.npz").training["step"] >= 15
    assert "step 15:" not in train(clips, killed, options).output
    assert "step 15:" in train(clips, tmp_path / "whole", options).output
    torch.testing.assert_close(state(killed), state(tmp_path / "whole"), rtol=1e-3, atol=1e-4)


def test_a_loss_that_is_not_finite_stops_every_process(clips, tmp_path):
    """Started as on two machines, where no launcher ends the one when the other has gone."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1])}
    group |= {"WORLD_SIZE": "2", "LOCAL_RANK": "0", "GLOO_SOCKET_IFNAME": "lo"}
    options = "--steps 999 --check-every 50 --rate 1 --weight-decay 10"  # the filters grow ninefold
    arguments = [sys.executable, *MODULE, *command(clips, tmp_path, options)]
    ranks = [
        subprocess.Popen(arguments, env=os.environ | group | {"RANK": rank}, stderr=subprocess.PIPE)
        for rank in "01"
    ]
    for process in ranks:
        assert b"the loss is not finite" in process.communicate(timeout=120)[1]
        assert process.returncode


def test_two_processes_under_torchrun_train_on_both_their_batches(clips, tmp_path):
    launcher = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    result = subprocess.run(
        [sys.executable, *launcher.split(), *MODULE, *command(clips, tmp_path / "2", "--steps 3")],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("step 3:") == 1
    train(clips, tmp_path / "1", "--steps 3")
    name = "embedding.layers.0.conv.weight"
    assert 1e-3 < (state(tmp_path / "2")[name] - state(tmp_path / "1")[name]).abs().max() < 0.1


def test_a_folder_is_resumed_only_with_its_own_recipe(clips, tmp_path):
    assert train(clips, tmp_path, "--steps 0").exit_code == 0
    before = (tmp_path / "weights.npz").read_bytes()
    result = train(clips, tmp_path, "--steps 1 --variant baseline")
    assert "holds a run that differs in steps, variant" in result.output
    assert "is not empty" in train(clips, tmp_path / "crops", "--steps 0").output
    assert (tmp_path / "weights.npz").read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--validate *", "needs a sequence besides"),
        ("--photos {clips}", "no .jpg photographs"),
        ("--cutouts {clips}", "need --pictures too"),
        ("--stem none.safetensors", "cannot read the stem"),
        ("--stem a --backbone resnet18", "give only one"),
        ("--kernel 9", "kernel must be 7 or 11"),
        ("--batch 0", "batch must be from 1"),
        ("--filters 33", "filters must be even"),
    ],
)
def test_bad_options_are_named(clips, tmp_path, options, message):
    assert message in train(clips, tmp_path, options.format(clips=clips)).output
    assert not any(tmp_path.iterdir())
