import numpy as np
import pytest

from circulant_tracker_ros.guidance.feed import Feed


def test_only_the_same_pixels_are_a_repeat():
    feed, pixels = Feed(), np.random.default_rng(0).integers(0, 255, 640 * 480 * 3, np.uint8)
    changed = pixels.copy()
    changed[5000:5300] += 1
    repeats = []
    for data in pixels, pixels.copy(), changed, pixels:
        feed.add_pixels(data)
        repeats.append(feed.repeated)
    assert repeats == [False, True, False, True]


@pytest.mark.parametrize(
    ("senders", "numbers", "publishers", "mixed"),
    [
        ("aaaaaa", [1, 2, 5, 6, 7, 9], 1, False),
        ("aaaaaa", [7, 8, 9, 1, 2, 3], 2, False),  # a restart, while DDS remembers the old one
        ("aaabbb", [1, 2, 3, 4, 5, 6], 1, False),  # a change of resolution
        ("aaaaaa", [None] * 6, 1, False),
        ("aaaaaa", [90, 1, 91, 2, 92, 3], 2, True),
        ("aaaaaa", [1, 1, 2, 2, 3, 3], 2, True),
        ("aaaaaa", [None] * 6, 2, True),
        ("ababab", [1, 2, 3, 4, 5, 6], 1, True),  # through one relay
    ],
)
def test_two_cameras_are_told_from_one(senders, numbers, publishers, mixed):
    feed = Feed()
    for index, (sender, number) in enumerate(zip(senders, numbers, strict=True)):
        feed.add_sender(sender, number, publishers, index / 30)
    assert feed.mixed == mixed
    feed.add_sender(senders[-1], 100, 1, 2.0)
    assert not feed.mixed
