"""Track everyone at once from a slow detector's boxes, beside ByteTrack.

Usage: crowd.py FOLDER [EVERY [TRACKER]], all as for `bench --detect-every`.
Needs `pip install supervision==0.26.1 motmetrics`.
"""

import sys
from itertools import groupby

import motmetrics
import numpy as np
import supervision

from circulant_tracker_ros import Box, create_multi_tracker
from circulant_tracker_ros.evaluation.contenders import parse_tracker
from circulant_tracker_ros.evaluation.metrics import has_box
from circulant_tracker_ros.evaluation.sequences import find_sequences

MATCH = 0.5  # IoU


def ours(video, spec):
    name, settings = parse_tracker(spec)
    trackers = create_multi_tracker(name, max_targets=32, **settings)
    for number, image in enumerate(video.frames()):
        estimates = trackers.update(image, number / video.rate, video.detections.get(number))
        if number in video.detections:
            yield {key: each.box for key, each in estimates.items() if each.state == "tracking"}


def bytetrack(video, every):
    tracker = supervision.ByteTrack(frame_rate=video.rate / every)
    for boxes in video.detections.values():
        edges = np.reshape([box.edges for box in boxes], (-1, 4))
        seen = supervision.Detections(edges, confidence=np.full(len(edges), 0.9))
        seen = tracker.update_with_detections(seen)
        yield dict(zip(seen.tracker_id, (Box.between(*each) for each in seen.xyxy), strict=True))


def scored(outputs, people):
    """Not everyone is annotated, so a box that is on nobody who is does not count."""
    events = motmetrics.MOTAccumulator(auto_id=True)
    for number, boxes in zip(people[0].detections, outputs, strict=True):
        truth = {i: Box(*p.boxes[number]) for i, p in enumerate(people) if has_box(p.boxes)[number]}
        boxes = {k: b for k, b in boxes.items() if any(b.iou(t) >= MATCH for t in truth.values())}
        gaps = np.array([[1 - t.iou(b) for b in boxes.values()] for t in truth.values()])
        events.update(list(truth), list(boxes), np.where(gaps <= 1 - MATCH, gaps, np.nan))
    return events


def main(folder, every="5", spec="hybrid"):
    runs = {}
    tracks = find_sequences(folder, detect_every=int(every))
    for footage, group in groupby(tracks, lambda each: each.footage):
        people, name = list(group), footage.parent.name
        runs.setdefault("ours", {})[name] = scored(ours(people[0], spec), people)
        runs.setdefault("ByteTrack", {})[name] = scored(bytetrack(people[0], int(every)), people)
    for tracker, videos in runs.items():
        table = motmetrics.metrics.create().compute_many(
            list(videos.values()),
            names=list(videos),
            metrics=["idf1", "num_switches", "recall"],
            generate_overall=True,
        )
        print(f"{tracker}\n{table.round(3)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
