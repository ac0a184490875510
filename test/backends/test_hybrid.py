import cv2
import numpy as np
import pytest
from scenes import SPRITE, TARGET, follow, scene, walk

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.backends.hybrid.encoder import CELLS
from circulant_tracker_ros.backends.hybrid.parts import Parts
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


def test_its_parts_hold_a_target_that_leaps_and_turns_over():
    assert tumbled() > 0.5 > tumbled(parts_weight=0)


@pytest.mark.parametrize("place", [(3, 20), (22, 5)])
def test_parts_are_found_in_any_order_and_place(place):
    features = np.random.default_rng(0).normal(0, 0.1, (4, CELLS, CELLS)).astype(np.float32)
    later, (x, y) = features.copy(), place
    features[0, 12:16, 13:19] = features[1, 16:20, 13:19] = 1
    later[1, y : y + 8, x : x + 3] = later[0, y : y + 8, x + 3 : x + 6] = 1
    shares = Parts(features, box := Box(13, 12, 6, 8)).shares(later, box)
    assert divmod(shares.argmax(), CELLS) == (y + 4, x + 3)
    assert shares.max() > 0.9


def test_a_network_of_another_kind_is_refused_as_an_encoder():
    with pytest.raises(ValueError, match=r"the encoder .*refiner\.onnx does not compute"):
        create_tracker(encoder=str(REFINER))
