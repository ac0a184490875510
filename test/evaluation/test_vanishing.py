import pickle
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circulant_tracker_ros import Box
from circulant_tracker_ros.evaluation.sequences import Sequence
from circulant_tracker_ros.evaluation.vanishing import vanishing
from circulant_tracker_ros.media.synthetic import texture

BOX = Box(50, 30, 40, 50)
MARK = 255, 0, 255  # no background or sheet has this colour


def still(name, sprite=MARK, box=BOX):
    """A sequence whose first box is in its second frame."""
    image = texture(160, 120) // 2 + 48
    left, top, right, bottom = np.maximum(box.edges, 0)
    image[top:bottom, left:right] = sprite
    boxes = np.array([[np.nan] * 4, box])
    return Sequence(name, boxes, np.zeros(2, bool), partial(iter, [image * 0, image]), rate=7)


def marked(image):
    return np.abs(image.astype(int) - MARK).max(axis=2) < 25


def test_names_lengths_and_annotation():
    scenes = vanishing([still("a"), still("b")])
    cases = "painted", "replaced", "covered"
    assert [scene.name for scene in scenes] == [f"{n}+{case}" for n in "ab" for case in cases]
    for scene, unknown in zip(scenes, (0, 0, 90), strict=False):
        assert scene.rate == 30
        assert len(list(scene.frames())) == 120 + unknown
        assert scene.absent.tolist() == [False] * (30 + unknown) + [True] * 90
        assert np.isnan(scene.boxes[:, 0]).tolist() == [False] * 30 + [True] * (unknown + 90)
    assert [scene.name for scene in vanishing([still("a")])] == ["a+painted", "a+covered"]


def test_the_boxes_follow_the_shake_and_the_noise_is_slight():
    sequence = still("a", texture(40, 50, seed=3))
    scene = vanishing([sequence])[0]
    clean = cv2.getRectSubPix(list(sequence.frames())[1], (30, 40), BOX.center).astype(float)
    for image, box in zip(scene.frames(), scene.boxes[:30], strict=False):
        assert 1 < (cv2.getRectSubPix(image, (30, 40), Box(*box).center) - clean).std() < 3
    assert 0.2 < scene.boxes[:30, :2].std(axis=0).min() < 1


@settings(max_examples=12)
@given(st.text(), st.integers(-5, 100), st.integers(-5, 70), st.integers(10, 90))
def test_nothing_of_the_target_is_left_in_an_absent_frame(name, x, y, side):
    for scene in vanishing([still(name, box=Box(x, y, side, 40))]):
        areas = np.array([marked(image).sum() for image in scene.frames()])
        assert areas[:30].min() > 0
        assert areas[scene.absent].max() == 0


def test_the_sheet_slides_steadily_and_is_plain_or_textured():
    spreads = []
    for name in "abcdef":
        images = list(vanishing([still(name)])[1].frames())
        shares = [marked(images[frame]).sum() / BOX.side**2 for frame in (30, 60, 90)]
        assert shares == pytest.approx([1, 2 / 3, 1 / 3], abs=0.12)
        spreads.append(images[-1][35:75, 55:85].std(axis=(0, 1)).max())
    assert min(spreads) < 3
    assert max(spreads) > 20


def test_the_stranger_comes_from_other_footage_and_takes_the_targets_tone():
    sprites = [texture(40, 50, seed) // 2 + 20 * seed for seed in range(1, 5)]
    sequences = [
        replace(still(str(index), sprite), footage=Path(video))
        for index, (sprite, video) in enumerate(zip(sprites, "xyxx", strict=True))
    ]
    mean = np.mean(list(vanishing(sequences)[1].frames())[30:], axis=0)[32:78, 52:88]
    likeness = [np.corrcoef(mean[..., 1].flat, s[2:-2, 2:-2, 1].flat)[0, 1] for s in sprites]
    assert likeness[1] > 0.95
    assert likeness[0] < 0.5
    assert mean.mean(axis=(0, 1)) == pytest.approx(sprites[0].mean(axis=(0, 1)), abs=3)


def test_scenes_decode_nothing_until_played_and_are_the_same_after_pickling():
    vanishing([replace(still(name), frames=pytest.fail) for name in "ab"])
    for scene in vanishing([still("a"), still("b")])[:3]:
        copy = pickle.loads(pickle.dumps(scene))
        np.testing.assert_array_equal(list(scene.frames()), list(copy.frames()))


def test_a_box_outside_the_picture_is_named():
    with pytest.raises(ValueError, match=r"a: its first box, 200,0,9,9, lies outside"):
        next(vanishing([still("a", box=Box(200, 0, 9, 9))])[0].frames())
