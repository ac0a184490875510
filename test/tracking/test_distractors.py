import numpy as np
import pytest
from scenes import TARGET, scene

from circulant_tracker_ros.media.frame import ArrayFrame
from circulant_tracker_ros.tracking.descriptors import WEIGHT_FREE
from circulant_tracker_ros.tracking.distractors import Distractors
from circulant_tracker_ros.tracking.identity import Identity
from circulant_tracker_ros.tracking.settings import TrackSettings

TWIN = TARGET.moved(70, 0)
PLAIN = np.full((64, 64, 3), (200, 60, 40), np.uint8)  # so that its flank is much like it


@pytest.mark.parametrize("dx", [-12, 12])
@pytest.mark.parametrize("moves", [False, True], ids=["its flank", "itself"])
def test_a_peak_off_course_moves_a_distractor_only_if_that_has_gone_there(dx, moves):
    first, peak = ArrayFrame(scene(TARGET, TWIN, sprite=PLAIN)), TWIN.moved(dx, 0)
    identity = Identity(WEIGHT_FREE, first, TARGET)
    distractors = Distractors(identity, TrackSettings())
    distractors.add(TWIN, identity.looks(identity.view(first, TWIN)))
    distractors.predict(0.3, (0, 0), TARGET)
    place = peak if moves else TWIN
    distractors.glimpse(ArrayFrame(scene(TARGET, place, sprite=PLAIN)), peak)
    assert distractors.tracks[0].motion.box == pytest.approx(place, abs=1)


def test_a_badly_framed_find_does_not_make_a_twin_seem_less_alike():
    frame = ArrayFrame(scene(TARGET, TWIN))
    identity = Identity(WEIGHT_FREE, frame, TARGET)
    distractors = Distractors(identity, TrackSettings())
    whole, part = (identity.looks(identity.view(frame, TWIN.scaled(each))) for each in (1, 0.65))
    for looks in part, whole, part:
        distractors.suspect(TWIN, looks)
    [twin] = distractors.tracks
    assert twin.looks is whole
