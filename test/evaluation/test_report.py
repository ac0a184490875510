"""Programs read report.json, so within a version no key may go or change its meaning."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from circulant_tracker_ros import Box, Estimate, State
from circulant_tracker_ros.evaluation.contenders import Contender
from circulant_tracker_ros.evaluation.runner import compare
from circulant_tracker_ros.evaluation.sequences import Sequence
from circulant_tracker_ros.evaluation.summary import summarize

# What release 0.1.0 wrote for `scripted_report`. It is never written anew.
FIRST_REPORT = Path(__file__).with_name("report_0.1.0.json")


def scripted_report(folder):
    from circulant_tracker_ros.evaluation.report import write_report

    now = [0.0]

    class Wanderer:
        def __init__(self, pace):
            self.pace, self.step = pace, 0

        def start(self, image, box, stamp=None):
            self.box = box

        def update(self, image, stamp=None):
            self.step += 1
            now[0] += 1e-3 * self.pace * (1 + self.step % 3)
            box = Box(*self.box).moved(self.step * self.pace % 37, 0)
            state = State.TRACKING if self.step % 5 else State.LOST
            return Estimate(box, (0.95, 0.35, 0.99, 0.75)[self.step % 4], state)

    sequences = []
    for name, count, gone in (("stays", 23, 0), ("leaves", 26, 8)):
        boxes, absent = np.tile([10.0, 10, 30, 30], (count, 1)), np.arange(count) >= count - gone
        boxes[absent] = boxes[3] = np.nan
        sequences.append(Sequence(name, boxes, absent, partial(iter, [np.zeros(1)] * count)))
    trackers = [Contender("ours", partial(Wanderer, 2)), Contender("cv-kcf", partial(Wanderer, 7))]
    results = compare(trackers, sequences, "temporal", clock=lambda: now[0])
    write_report(folder, {"protocol": "temporal"}, summarize(results))
    return json.loads((folder / "report.json").read_text())


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    elif isinstance(value, list):
        yield (*path, "length"), len(value)
        yield from leaves(dict(enumerate(value)), path)
    else:
        yield path, value


def test_every_figure_of_the_first_report_is_still_there_and_the_same(tmp_path):
    pytest.importorskip("matplotlib", reason="a report needs matplotlib")
    old, new = json.loads(FIRST_REPORT.read_text()), scripted_report(tmp_path / "report")
    assert old.pop("environment").keys() <= new["environment"].keys()
    old, new = dict(leaves(old)), dict(leaves(new))
    assert {path: new[path] for path in old} == pytest.approx(old, abs=2e-6)
