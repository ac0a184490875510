"""The cues that say whether a box frames the target as the first one did."""

import pytest
from scenes import TARGET, scene

from circulant_tracker_ros.media.frame import as_frame
from circulant_tracker_ros.tracking.descriptors import WEIGHT_FREE
from circulant_tracker_ros.tracking.framing import CUES, Framing

LATER = TARGET.moved(70, 30)  # on another background


def cues(box):
    frame = as_frame(scene(LATER))
    view = {name: each.describe(frame, box) for name, each in WEIGHT_FREE.items()}
    values = Framing(as_frame(scene(TARGET)), TARGET).cues(frame, box, view)
    return dict(zip(CUES, values, strict=True))


@pytest.mark.parametrize(("dx", "dy"), [(16, 0), (-16, 0), (0, 19), (0, -19)])
def test_a_box_that_has_slipped_is_misplaced_and_spills(dx, dy):
    right, slipped = cues(LATER), cues(LATER.moved(dx, dy))
    assert right["pattern_placed"] > 0 > slipped["pattern_placed"]
    assert slipped["worst_spill"] < right["worst_spill"]


@pytest.mark.parametrize(("factor", "colours"), [(0.65, "spill"), (1.55, "rim_fall")])
def test_a_box_of_the_wrong_size_shows_in_its_pattern_and_its_colours(factor, colours):
    right, wrong = cues(LATER), cues(LATER.scaled(factor))
    assert right["pattern_sized"] > 0 > wrong["pattern_sized"]
    assert wrong[colours] < right[colours] - 0.1
