"""A woman in grey stands at a table and leaves. Five other people then visit it, one by one."""

import csv

import cv2
import pytest

from circulant_tracker_ros import Box, create_tracker

HZ = 10
IN_BLACK = {"man in a black jacket", "woman in black", "man in a black T-shirt"}
WALK = 25  # frames that a visitor is in view for, before and after standing at the table


@pytest.mark.parametrize("name", ["hybrid", "kcf", "csk"])
def test_the_woman_in_grey_is_followed_and_the_visitors_are_not_taken_for_her(data, name):
    with (data / "clips/one-by-one-visits.tsv").open() as file:
        woman, *visitors = csv.DictReader(file, delimiter="\t")
    box = Box(*(float(woman[key]) for key in Box._fields))
    first, tracker, reported = int(woman["first_frame"]), create_tracker(name), {}
    video = cv2.VideoCapture(str(data / "clips/one-by-one-person-detection.mp4"))
    for _ in range(first):
        video.grab()
    tracker.start(video.read()[1], box, stamp=first / HZ)
    for index in range(first + 1, int(visitors[-1]["last_frame"]) + WALK + 1):
        estimate = tracker.update(video.read()[1], stamp=index / HZ)
        if estimate.state == "tracking":
            reported[index] = estimate.box

    def frames(visit, margin):
        return range(int(visit["first_frame"]) - margin, int(visit["last_frame"]) + margin + 1)

    accepted = {each["person"] for each in visitors if reported.keys() & frames(each, WALK)}
    assert not (accepted if name == "hybrid" else accepted & IN_BLACK)
    followed = [i for i in frames(woman, 0) if i in reported and reported[i].iou(box) > 0.4]
    assert len(followed) > (0.9 if name == "hybrid" else 0.5) * len(frames(woman, 0))
