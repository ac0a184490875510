import cv2
import numpy as np
import pytest
from scenes import SPRITE, TARGET, follow, scene, walk

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.backends.hybrid.refiner import SHIPPED as REFINER


def last_of(path, convert=lambda image: image):
    tracker = create_tracker()
    tracker.start(convert(scene(path[0])), path[0])
    return follow(tracker, (convert(scene(box)) for box in path[1:]))[-1]


@pytest.mark.parametrize(("x", "y"), [(1.6, 1.6), (0.6, 0.6), (1.6, 0.8), (0.7, 1.4)])
def test_the_box_follows_size_and_shape(x, y):
    path = [
        Box.around(*TARGET.center, TARGET.width * x**step, TARGET.height * y**step)
        for step in np.linspace(0, 1, 50).tolist()
    ]
    last = last_of(path)
    assert last.state == "tracking"
    assert last.box.iou(path[-1]) > 0.75  # the first box would have 0.57 at most
    assert last.box[2:] == pytest.approx(path[-1][2:], rel=0.15)


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def thermal(image):
    """Radiometric counts: a narrow band of 16 bits."""
    return 29000 + 3 * grey(image).astype(np.uint16)


@pytest.mark.parametrize("convert", [grey, thermal])
def test_footage_without_colour_is_tracked(convert):
    path = walk(40)
    last = last_of(path, convert)
    assert last.state == "tracking"
    assert last.box.iou(path[-1]) > 0.75


def tumbled(**settings):
    """How well the box holds a target that leaps and turns over, with no search to fall back on."""
    tracker, box = create_tracker(recover=False, **settings), Box(60, 90, 44, 44)
    tracker.start(scene(box), box)
    overlaps = []
    for turn in range(1, 6):
        box = box.moved(36, 22 * (-1) ** turn)
        sprite = np.ascontiguousarray(np.rot90(SPRITE, turn))
        overlaps.append(tracker.update(scene(box, sprite=sprite)).box.iou(box))
    return min(overlaps)


def test_the_spotter_holds_a_target_that_leaps_and_turns_over():
    assert tumbled() > 0.5
    assert tumbled(spotter_weight=0) == 0


def test_a_network_of_another_kind_is_refused_as_a_spotter():
    with pytest.raises(ValueError, match=r"the spotter .*refiner\.onnx does not compute"):
        create_tracker(spotter=str(REFINER))
