"""Which of a detector's boxes a click means, and for how long."""

import pytest

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.cdr import SECOND
from circulant_tracker_ros.ros.tracker.offers import DetectorReports, Offer, clicked

OFFERS = [
    Offer(Box(100, 0, 100, 300), "person", 0.9),
    Offer(Box(104, 4, 92, 290), "statue", 0.6),
    Offer(Box(160, 0, 100, 300), "neighbour", 0.7),
    Offer(Box(130, 130, 30, 50), "bag", 0.5),
]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("x", "y", "label"),
    [
        (120, 50, "person"),
        (150, 150, "bag"),
        (170, 50, "person"),
        (190, 50, "neighbour"),
        (99, 50, None),
    ],
)
def test_a_click_among_several_boxes(x, y, label, order):
    offer = clicked(OFFERS[::order], x, y)
    assert (offer and offer.label) == label


def test_boxes_are_fresh_for_a_second_of_images_however_long_a_bag_is_paused():
    reports = DetectorReports()
    for tenth in (50, 55, 60):
        reports.on_image(tenth * SECOND // 10, now=tenth * 100)
        reports.add(OFFERS, tenth * SECOND // 10, now=tenth * 100)

    def near(tenth):
        return [each.stamp * 10 // SECOND for each in reports.near(tenth * SECOND // 10)]

    assert (near(54), near(70), near(71)) == ([55, 50, 60], [60], [])


@pytest.mark.parametrize("stamp", [0, 5 * SECOND])
def test_boxes_age_by_the_clock_while_stamps_stand_still(stamp):
    reports = DetectorReports()
    reports.on_image(stamp, now=10.0)
    reports.add(OFFERS, stamp, now=10.0)
    reports.on_image(stamp, now=10.9)
    assert reports.near(stamp)
    reports.on_image(stamp, now=11.1)
    assert not reports.near(stamp)
