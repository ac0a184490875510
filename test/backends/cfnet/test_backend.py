import logging
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from circulant_tracker_ros import Box, create_multi_tracker, create_tracker
from circulant_tracker_ros.backends.cfnet import CFNetSettings, create_cfnet
from circulant_tracker_ros.backends.cfnet.architecture import VARIANTS, Architecture
from circulant_tracker_ros.backends.cfnet.settings import MotionSettings
from circulant_tracker_ros.media.frame import ArrayFrame
from circulant_tracker_ros.media.synthetic import footage, paste, texture

try:
    import torch
except ImportError:
    torch = None

needs_torch = pytest.mark.skipif(torch is None, reason="cfnet needs torch")
needs_cuda = pytest.mark.skipif(not (torch and torch.cuda.is_available()), reason="no CUDA device")
DEVICES = [pytest.param("cpu", marks=needs_torch), pytest.param("cuda", marks=needs_cuda)]

BOX = Box.around(160, 120, 30, 44)
CLIP = list(footage(20, (320, 240), (40, 50), speed=5))


def track(clip, **settings):
    tracker = create_tracker("cfnet", recover=False, **{"device": "cpu"} | settings)
    tracker.start(*clip[0])
    return [tracker.update(image).box for image, _ in clip[1:]]


def worst_iou(boxes, others):
    return min(box.iou(other) for box, other in zip(boxes, others, strict=True))


@contextmanager
def counted_waits():
    waits = []
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with pytest.warns(UserWarning, match="synchronizing") as caught:
            yield waits
    finally:
        torch.cuda.set_sync_debug_mode("default")
    waits += [each for each in caught if "called a synchronizing" in str(each.message)]


def scene(box):
    image = texture(320, 240) // 2 + 48
    paste(image, texture(60, 60, 1), box)
    return image, box


@needs_torch
@pytest.mark.parametrize("settings", [{}, {"loop": "paper"}, {"precision": "bfloat16"}], ids=str)
@pytest.mark.parametrize("channels", [slice(None), 1], ids=["colour", "grey"])
def test_follows_a_target(settings, channels):
    clip = [(image[..., channels], box) for image, box in CLIP[:10]]
    assert worst_iou(track(clip, **settings), [box for _, box in clip[1:]]) > 0.8


@needs_torch
@pytest.mark.parametrize("growth", [(1.015, 1.015), (0.985, 0.985), (1.01, 0.99)], ids=str)
def test_follows_size_and_shape(growth):
    clip = [scene(Box.around(160, 120, *(50 * np.power(growth, i)))) for i in range(30)]
    first, last = clip[0][1], clip[-1][1]
    assert first.iou(last) < 0.62
    assert track(clip, aspect_step=1.05)[-1].iou(last) > 0.7


def started(box, device="cpu", **settings):
    frame = ArrayFrame(scene(box)[0])
    backend = create_cfnet(CFNetSettings(device=device, precision="float32", **settings))
    backend.start(frame, box)
    return backend, frame


def best(backend, frame, guess):
    return next(backend.locate(frame, [guess])[0])


@needs_torch
def test_a_search_finds_the_target_far_from_the_guess_and_changes_nothing():
    backend, frame = started(BOX)
    before = backend.refine(frame, best(backend, frame, BOX), None)
    guesses = [BOX.moved(x, y) for x, y in ((-29, 29), (29, -13), (0.85, 1.75))]
    for peaks in backend.locate(frame, guesses):
        assert backend.refine(frame, next(peaks), None).box == pytest.approx(BOX, abs=0.75)
    assert backend.refine(frame, best(backend, frame, BOX), None)[:2] == before[:2]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("count", [0, 3, 19])
def test_a_batch_finds_what_its_windows_find_alone(device, count):
    backend, frame = started(BOX, device)
    guesses = [BOX.moved(i - 9, 5 - i) for i in range(count)]
    batch = backend.locate(frame, guesses)
    alone = [best(backend, frame, guess) for guess in guesses]  # before the batch is read
    for peaks, expected in zip(batch, alone, strict=True):
        found = next(peaks)
        assert (*found.box, found.peak) == pytest.approx((*expected.box, expected.peak), abs=0.01)


@pytest.mark.parametrize("device", DEVICES)
def test_several_targets_share_a_batch_and_keep_their_own_templates(device, monkeypatch):
    from circulant_tracker_ros.backends.cfnet.matcher import Matcher

    boxes = [Box(20 + 70 * i, 40 + 35 * i, 30 + 4 * i, 44) for i in range(4)]
    clip = [np.roll(texture(320, 240), (2 * i, 3 * i), (0, 1)) for i in range(10)]
    exact = {"device": device, "precision": "float32"}
    alone = [track([(image, box) for image in clip], **exact)[-1] for box in boxes]
    trackers = create_multi_tracker("cfnet", recover=False, rest_time=0, **exact)
    for box in boxes:
        trackers.add(clip[0], box)
    launch, sizes = Matcher.launch, []

    def noted(matcher):
        batches = list(launch(matcher))
        sizes.append(len(batches[0][0]))
        return batches

    monkeypatch.setattr(Matcher, "launch", noted)
    for image in clip[1:]:
        sizes.clear()
        together = [each.box for each in trackers.update(image).values()]
        assert sizes[0] == len(boxes)
    assert np.array(together) == pytest.approx(np.array(alone), abs=0.1)
    assert together[0].center == pytest.approx(boxes[0].moved(27, 18).center, abs=2)


@needs_torch
def test_a_look_alike_is_the_second_peak():
    box, twin = Box.around(160, 120, 24, 24), Box.around(160 + 18, 120 - 18, 24, 24)
    backend, _ = started(box)
    image, _ = scene(twin)
    paste(image, texture(60, 60, 1), box)
    peaks = backend.locate(ArrayFrame(image), [box.moved(6, -6)])[0]
    assert next(peaks).box.iou(box) > 0.8
    assert next(peaks).box.iou(twin) > 0.7


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("shift", [0, 20], ids=["near", "far"])
def test_a_candidate_that_continues_nothing_is_always_sized(device, shift):
    backend, frame = started(BOX, device)
    grown, last = ArrayFrame(scene(BOX.scaled(1.1))[0]), None
    for _ in range(4):  # through a whole round of the pace
        found = best(backend, grown, BOX.moved(shift, 0))
        assert backend.refine(grown, found, None).box.width > 1.02 * BOX.width
        last = backend.refine(frame, best(backend, frame, BOX), last)
        backend.learn(frame, last)


@needs_torch
def test_a_size_that_holds_is_tried_on_every_third_frame_even_without_learning():
    backend, frame = started(BOX, aspect_step=1)  # or every second trial would be of the shape
    grown, last, sized = ArrayFrame(scene(BOX.scaled(1.1))[0]), None, []
    for _ in range(7):
        sized.append(backend.refine(grown, best(backend, grown, BOX), last).box.width > BOX.width)
        last = backend.refine(frame, best(backend, frame, BOX), last)
    assert sized == [True, False, False, True, False, False, True]


@needs_torch
@pytest.mark.parametrize("variant", ["cfnet", "baseline"])
def test_the_peak_is_on_one_scale_whatever_the_weights(variant, tmp_path):
    from circulant_tracker_ros.backends.cfnet.network import Network
    from circulant_tracker_ros.backends.cfnet.weights import Weights

    torch.manual_seed(0)
    Weights(Network(Architecture(variant, depth=1))).save(tmp_path / "weights.npz")
    backend = create_cfnet(CFNetSettings(weights=str(tmp_path / "weights.npz"), device="cpu"))
    frame, box = ArrayFrame(CLIP[0][0]), CLIP[0][1]
    backend.start(frame, box)
    assert best(backend, frame, box).peak == pytest.approx(1, abs=0.05)


@needs_torch
def test_the_shipped_weights_keep_their_accuracy(data):
    # Not at the top: scripts/check-gpu runs this file without the libraries that these need.
    from circulant_tracker_ros.evaluation.runner import evaluate
    from circulant_tracker_ros.evaluation.sequences import find_sequences

    sequences = find_sequences(data / "dev", only=["Crossing", "Deer"])
    results = evaluate("cfnet:device=cpu", sequences)
    assert min(result.scores.auc for result in results) > 0.65


@needs_torch
def test_starting_again_is_starting_afresh():
    tracker = create_tracker("cfnet", recover=False, device="cpu")
    image, box = scene(Box(20, 30, 70, 30))
    tracker.start(image, box)
    for _ in range(10):
        tracker.update(image)
    tracker.start(*CLIP[0])
    assert [tracker.update(image).box for image, _ in CLIP[1:]] == track(CLIP)


@needs_torch
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_frame_moves_nothing(level):
    blank, box = np.full_like(CLIP[0][0], level), CLIP[0][1]
    assert track([CLIP[0], (blank, box)])[0] == pytest.approx(box, abs=0.5)
    assert track([(blank, box)] * 2)[0] == pytest.approx(box, abs=0.5)


@needs_torch
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_step_stays_on_its_device(variant):
    """`meta` has no values, so it refuses a tensor left on the CPU, and any wait for a result."""
    from circulant_tracker_ros.backends.cfnet.matcher import Matcher
    from circulant_tracker_ros.backends.cfnet.network import Network

    network = Network(Architecture(variant))
    matcher = Matcher(network, torch.device("meta"), torch.float32, 0.1, 123, 107)
    crop, search, size = (np.zeros((side, side, 3), np.uint8) for side in (187, 123, 107))
    template = matcher.begin(crop)
    assert template.is_meta
    assert matcher.adapt(template, crop).is_meta
    matcher.search(template, search)
    matcher.sizes(template, size)
    matcher.sizes(template, size)
    responses = [(each.is_meta, each.shape) for _, each in matcher.launch()]
    assert responses == [(True, (1, 7, 7)), (True, (2, 3, 3))]


@needs_torch
def test_the_device_is_logged_and_never_replaced_unasked(caplog, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with caplog.at_level(logging.INFO):
        create_tracker("cfnet")
    assert "cfnet runs on the CPU, in float32" in caplog.text
    with pytest.raises(ValueError, match="device is cuda, but torch"):
        create_tracker("cfnet", device="cuda")


@needs_cuda
@pytest.mark.parametrize("loop", ["fast", "paper"])
@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_cuda_agrees_with_the_cpu(loop, precision):
    boxes = track(CLIP, device="cuda", loop=loop, precision=precision)
    assert worst_iou(boxes, track(CLIP, loop=loop)) > 0.9


@needs_cuda
def test_cuda_in_float32_is_not_tf32_and_leaves_that_switch_alone():
    """TF32 keeps ten bits, which would move a box by far more than this."""
    before = torch.backends.cudnn.allow_tf32
    found = [best(*started(BOX, device), BOX.moved(9, -7)).box for device in ("cpu", "cuda")]
    assert found[0] == pytest.approx(found[1], abs=1e-4)
    assert torch.backends.cudnn.allow_tf32 == before


@needs_cuda
def test_cuda_waits_once_for_a_batch():
    backend, frame = started(BOX, "cuda")
    with counted_waits() as waits:
        for peaks in backend.locate(frame, [BOX.moved(i, 0) for i in range(19)]):
            list(peaks)
    assert len(waits) == 1


@needs_cuda
def test_cuda_waits_once_a_frame():
    tracker = create_tracker("cfnet", recover=False, device="cuda")
    tracker.start(*CLIP[0])
    with counted_waits() as waits:
        boxes = [tracker.update(image).box for image, _ in CLIP[1:]]
    assert len(waits) == len(boxes)


def test_a_setting_overrides_the_weights_or_is_refused():
    motion = CFNetSettings(learning_rate=0).motion(
        MotionSettings(scale_step=1.1, learning_rate=0.5)
    )
    assert (motion.scale_step, motion.learning_rate) == (1.1, 0)
    with pytest.raises(ValueError, match="scale_step must be from 1 to"):
        CFNetSettings(scale_step=0.5)


def test_without_torch_the_rest_works_and_cfnet_says_what_to_install():
    program = """
import sys
sys.modules["torch"] = None
from circulant_tracker_ros import create_tracker
from circulant_tracker_ros.cli import export, import_weights, train, tune
create_tracker()
create_tracker("cfnet")
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ValueError: cfnet needs torch, which is not installed: pip install" in result.stderr
