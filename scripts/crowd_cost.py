"""What eight people in real footage cost, against each alone: crowd_cost.py FOLDER TRACKER...

Both are as for `bench`. Every stretch of 60 frames that begins with eight people in view counts.
"""

import sys
import time
from itertools import groupby, islice

import cv2
import numpy as np

from circulant_tracker_ros import create_multi_tracker
from circulant_tracker_ros.evaluation.contenders import parse_tracker
from circulant_tracker_ros.evaluation.metrics import has_box
from circulant_tracker_ros.evaluation.sequences import find_sequences

PEOPLE, FRAMES, ROUNDS = 8, 60, 3


def stretches(people):
    """Each one's first frame, images and first boxes: of those who stay in view the longest."""
    seen, frames = np.array([has_box(each.boxes) for each in people]), enumerate(people[0].frames())
    for start, image in frames:
        if seen[:, start].sum() >= PEOPLE and start + FRAMES <= seen.shape[1]:
            stays = seen[:, start] * seen[:, start : start + FRAMES].sum(axis=1)
            boxes = [people[each].boxes[start] for each in np.argsort(-stays, kind="stable")]
            yield start, [image, *(each for _, each in islice(frames, FRAMES - 1))], boxes[:PEOPLE]


def cost(spec, images, boxes, rate):
    name, settings = parse_tracker(spec)
    trackers = create_multi_tracker(name, **settings)
    for box in boxes:
        trackers.add(images[0], box, 0.0)
    began = time.thread_time()
    for number, image in enumerate(images[1:], 1):
        trackers.update(image, number / rate)
    return time.thread_time() - began


def ratio(spec, images, boxes, rate):
    alone = np.mean([cost(spec, images, [box], rate) for box in boxes])
    return cost(spec, images, boxes, rate) / alone


def main(folder, *specs):
    cv2.setNumThreads(1)
    for footage, group in groupby(find_sequences(folder), lambda each: each.footage):
        people = list(group)
        for start, images, boxes in stretches(people):
            for spec in specs:
                ratios = [ratio(spec, images, boxes, people[0].rate) for _ in range(ROUNDS)]
                print(f"{footage.parent.name} from {start}: {spec} {np.median(ratios):.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
