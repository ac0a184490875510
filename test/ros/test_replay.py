"""Bags through the installed node: by hand, with `circulant-tracker replay`, and with rosbag2."""

import subprocess
import sys
from itertools import islice
from pathlib import Path
from statistics import mean

import numpy as np
import pytest

pytest.importorskip("circulant_tracker_ros.msg", reason="needs ROS 2: use scripts/test")

from ros_rig import box_of, stamp_of
from rosbags.highlevel import AnyReader

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.bags import read_images, write_bag
from circulant_tracker_ros.media.cdr import IMAGE, SECOND, image_type, parse_image, serialize_image
from circulant_tracker_ros.media.sources import open_source
from circulant_tracker_ros.media.synthetic import footage, paste, texture

SHOTS = list(footage(30, (320, 240), (48, 60)))
BOX = SHOTS[0][1]


def stamp(index):
    return 1_700_000_000 * SECOND + index * 33_333_333


def make_bag(path, images, compressed=False):
    with write_bag(path) as bag:
        for index, image in enumerate(images):
            bag.write_image("/camera/image_raw", image, stamp(index), compressed)
    return path


def replay(*arguments):
    command = ["circulant-tracker", "replay", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200)


def recorded(path, name):
    """A topic's messages, read by the bag's own definitions alone."""
    with AnyReader([path]) as reader:
        return [
            reader.deserialize(data, connection.msgtype)
            for connection, _, data in reader.messages()
            if connection.topic == f"/tracker/{name}"
        ]


def check_two_targets(start, bag, truths, switch, compressed):
    """Play a bag. `truths` has the first target's boxes up to `switch`, and then the second's."""
    rig = start(transport="compressed" if compressed else "raw").connect(compressed=compressed)
    ids, headers = [rig.set_target(truths[0]).id], []
    with read_images(bag) as images:
        for index, (_, data) in enumerate(images.messages):
            rig.play(bytes(data))
            image = parse_image(data, image_type(compressed))
            headers.append((image.stamp, image.frame_id))
            if index == switch:
                ids.append(rig.set_target(truths[switch]).id)
    assert rig.stop() == 0

    # The frame on which the second target is drawn was answered before that, for the first.
    detections = [each for each in rig.heard["detection"] if stamp_of(each) != stamp(switch)]
    del headers[switch], truths[switch]
    assert [(stamp_of(each), each.header.frame_id) for each in detections] == headers
    assert ids[0] != ids[1]
    assert [each.id for each in detections] == ids[:1] * switch + ids[1:] * (len(truths) - switch)
    overlaps = [box_of(each).iou(truth) for each, truth in zip(detections, truths, strict=True)]
    assert min(overlaps) > 0.5
    assert mean(overlaps) > 0.75


@pytest.mark.parametrize("compressed", [False, True])
def test_generated_footage_with_a_second_target_midway(start, tmp_path, compressed):
    images, truths = [], []
    for index, (image, first) in enumerate(footage(60)):
        second = Box(40.0 + 2 * index, 380.0 - index, 70, 50)
        paste(image, texture(70, 50, seed=9, grain=5), second)
        images.append(image)
        truths.append(first if index < 30 else second)
    bag = make_bag(tmp_path / "bag", images, compressed)
    check_two_targets(start, bag, truths, 30, compressed)


def test_real_footage_with_a_second_target_midway(start, tmp_path, data):
    images, truths = [], []
    for name in "FaceOcc1", "Car4":
        text = (data / "dev" / name / "groundtruth_rect.txt").read_text().replace(",", " ")
        truths += [Box(*row).moved(-1, -1) for row in np.loadtxt(text.splitlines()[:60])]
        with open_source(data / "dev" / name / "video.mp4") as shots:
            images += [shot.frame.picture() for shot in islice(shots, 60)]
    check_two_targets(start, make_bag(tmp_path / "bag", images), truths, 60, False)


def test_the_command_records_every_frame_and_repeats(ros, tmp_path):
    bag = tmp_path / "a bag"
    with write_bag(bag) as writer:
        for index, (image, _) in enumerate(SHOTS):
            data = serialize_image(image, stamp(index))
            writer.write("/camera", IMAGE, stamp(index), data[:500] if index == 10 else data)
    truths = {stamp(index): box for index, (_, box) in enumerate(SHOTS) if index != 10}
    runs = []
    for name in "first", "second":
        out, video = tmp_path / name, tmp_path / f"{name}.mp4"
        result = replay(bag, "--box", BOX, "--label", "crate", "--out", out, "--video", video)
        assert result.returncode == 0, result.stderr
        assert "30 frames: 29 tracking, 0 lost, 1 skipped" in result.stderr
        assert video.stat().st_size
        for topic in "detection", "detections", "status":
            assert [stamp_of(each) for each in recorded(out, topic)] == list(truths)
        detections = recorded(out, "detection")
        assert all(box_of(each).iou(truths[stamp_of(each)]) > 0.6 for each in detections)
        assert detections[-1].results[0].hypothesis.class_id == "crate"
        runs.append([(box_of(each), each.confidence) for each in recorded(out, "status")])
    assert runs[0] == runs[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--box", "900,10,20,20"], "outside the 320x240 image"),
        (["--box", BOX, "--backend", "csk", "--kernel", "cubic"], "kernel must be one of"),
        (["--box", BOX, "--topic", "/other"], "/camera/image_raw"),
    ],
)
def test_the_command_names_the_cause_and_leaves_no_output(ros, tmp_path, options, cause):
    bag = make_bag(tmp_path / "bag", [SHOTS[0][0]] * 2)
    result = replay(bag, *options, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert list(tmp_path.iterdir()) == [bag]


def test_the_command_overwrites_nothing(ros, tmp_path):
    bag = make_bag(tmp_path / "bag", [SHOTS[0][0]] * 2)
    assert "exists already" in replay(bag, "--box", BOX, "--out", bag).stderr


def test_a_dump_is_used_a_tilde_is_home_and_a_pause_is_no_fault(ros, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    with write_bag(tmp_path / "bag") as bag:
        bag.write_image("/camera", SHOTS[0][0], SECOND)
        bag.write_image("/camera", np.zeros_like(SHOTS[0][0]), 9 * SECOND // 2)
    dump = Path(__file__).with_name("dump_0.1.0.yaml").read_text()
    # Only the bare filter reports no loss in the dark. The rest is not for a replay to obey.
    changes = {"recover: true": "recover: false", "raw": "compressed", "hybrid": "nonesuch"}
    for before, after in changes.items():
        dump = dump.replace(before, after)
    (tmp_path / "dump.yaml").write_text(dump)
    paths = "--params-file=~/dump.yaml", "--out=~/out", "--video=~/out.mp4"
    result = replay("~/bag", "--box", BOX, "--backend", "csk", "--rate", 1, *paths)
    assert "2 frames: 2 tracking" in result.stderr
    assert "click_mode grow is gone" in result.stderr  # the node's true warnings do come through
    assert "no images" not in result.stderr
    assert len(recorded(tmp_path / "out", "status")) == 2
    assert (tmp_path / "out.mp4").exists()
    assert not list(here.iterdir())


def test_the_demo(ros, tmp_path):
    demo = Path(__file__).parents[2] / "scripts" / "demo.py"
    result = subprocess.run([sys.executable, demo], cwd=tmp_path, capture_output=True, text=True)
    assert len(result.stderr.splitlines()) == 2, result.stderr  # the story and the tally
    before, hidden, after = (line.split() for line in result.stdout.splitlines()[:-2])
    assert [before[4], hidden[4], after[4]] == ["tracking", "lost", "tracking"]
    assert min(float(before[-1]), float(after[-1])) > 0.75
    assert int(hidden[-1].removesuffix("%")) > 85
    assert (tmp_path / "out" / "demo-1" / "tracked.mp4").stat().st_size


def test_playing_with_ros2_bag(request, namespace, tmp_path):
    pytest.importorskip("ros2bag", reason="`ros2 bag play` comes with a full ROS install")
    rig = request.getfixturevalue("start")()
    rig.greet_tracker()
    rig.set_target(BOX)
    bag = make_bag(tmp_path / "bag", [image for image, _ in SHOTS])
    command = ["ros2", "bag", "play", bag, "--delay", "3", "--rate", "0.3"]
    remap = ["--remap", f"/camera/image_raw:={namespace}/image"]
    subprocess.run([*command, *remap], stdin=subprocess.DEVNULL, check=True, timeout=100)
    detections = rig.heard["detection"]
    rig.wait("the last frame", lambda: detections and stamp_of(detections[-1]) == stamp(29))
    assert box_of(detections[-1]).iou(SHOTS[-1][1]) > 0.6
