"""One frame for several targets, so that no two of them hold one thing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from ..media.frame import Frame
from .detections import Allotment
from .rest import RESTED
from .target import Target
from .testimony import NO_NEWS, SAME_THING, Absentee, Neighbour, News, agreement

TURNS = RESTED + 1  # frames in which every search runs once
CROWDED = 3.0  # target sizes


def find_all(targets: Sequence[Target], frame: Frame, stamp: float | None) -> None:
    """All aim before any finds, so that their windows can make one batch."""
    later = _yielding(targets) if len(targets) > 1 else ()
    for target in targets:
        target.aim(frame, stamp, yields=target in later)
    for target in targets:
        target.loop.find(frame)


def play_round(
    targets: Sequence[Target], frame: Frame, stamp: float | None, allotment: Allotment | None = None
) -> None:
    """Each target has found a box, and now weighs it and reports."""
    if not targets:
        return
    if len(targets) == 1 and not allotment:  # there is nobody to hear from
        targets[0].loop.weigh(frame, NO_NEWS)
        targets[0].finish(frame, stamp, may_rest=False)
        return
    lead = _lead(targets)
    _weigh_in_turn(targets, lead, frame, stamp, allotment)
    for target in targets:
        target.finish(frame, stamp, may_rest=target is not lead)


def _yielding(targets: Sequence[Target]) -> list[Target]:
    """Searches take turns: those that have waited the longest run, and the rest may yield."""
    waits = {each: waited for each in targets if (waited := each.loop.waited) is not None}
    waits.pop(_lead(targets), None)
    return sorted(waits, key=waits.__getitem__, reverse=True)[len(waits) // TURNS :]


def _weigh_in_turn(
    targets: Sequence[Target],
    lead: Target,
    frame: Frame,
    stamp: float | None,
    allotment: Allotment | None,
) -> None:
    """The longer a target has been unseen, the later it may choose."""
    held = {each: _as_neighbour(each) for each in targets if each.loop.tracking}
    age = allotment.age(stamp) if allotment else 0.0
    seeded = [each for each in targets if each.seeded]
    for target in sorted(targets, key=lambda each: each.unseen):
        if target.superseded:
            continue
        held.pop(target, None)
        rivals = [each for each in seeded if each.may_be(target)]
        peers = [neighbour for each, neighbour in held.items() if each not in rivals]
        detections = None
        if allotment:
            detections = allotment.of(target, rivals)
            target.loop.proposals.suggest(allotment.hints(target))
        absentees = () if target.loop.tracking else _absentees(targets, {target, *held})
        box = target.loop.box
        crowded = target is not lead and any(box.distance(each.box) < CROWDED for each in peers)
        target.loop.weigh(frame, News(peers, detections, age, absentees, crowded))
        if target.loop.tracking:
            held[target] = _as_neighbour(target)
            for rival in rivals:
                if agreement(rival.loop.box, target.loop.box):
                    rival.superseded = True
                    held.pop(rival, None)
        if allotment:
            allotment.settle(target, age)
    places = ((each.loop, neighbour.box) for each, neighbour in held.items())
    for (one, box), (other, other_box) in combinations(places, 2):
        if box.iou(other_box) > SAME_THING and one.tracking and other.tracking:
            min(one, other, key=lambda loop: loop.track.claim).lose()


def _lead(targets: Sequence[Target]) -> Target:
    """The primary, or else the oldest. Nothing is saved on it for the sake of the others."""
    return max(targets, key=lambda each: each.primary)


def _absentees(targets: Sequence[Target], present: set[Target]) -> list[Absentee]:
    lost = (each.loop.track for each in targets if each not in present)
    return [Absentee(each.motion, each.identity.first) for each in lost]


def _as_neighbour(target: Target) -> Neighbour:
    return Neighbour(target.loop.box, target.loop.track.view)
