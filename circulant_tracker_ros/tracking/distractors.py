"""Things that were seen beside the target, and so are not the target, as short tracks."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..backends.interface import Candidate
from ..box import Box
from .camera_motion import Shift
from .identity import Identity, Likeness
from .motion import Motion

MAX_DISTRACTORS = 8
GATE = 0.6  # sizes from where a distractor should be, within which a peak can be of it
FADED = 0.5  # a peak below this share of a distractor's own is not of it
FRESH = 0.7  # s: for so long after a sighting, its place is trusted
FRESH_MINGLED = 2.0
HIDDEN = 0.5  # IoU with the target
NEAR = 1.4  # target sizes

# Who is who goes by the ratio of the distances between views, and by the two motions.
LOOKS = 6.0  # log odds for each factor e in that ratio
ONE_VIEW = 0.85  # the nearest of the target's many views is this much nearer than a single one
FLOOR = 0.15  # added to each distance
TWIN_NOISE = 0.35  # views of one thing differ by this much
MOTION = -2.0, 6.0  # the least and the most log odds: looks can outweigh an odd move


@dataclass(eq=False)
class Distractor:
    motion: Motion
    likeness: Likeness  # from when it was last seen beside the target
    peak: float
    mingled: bool = False  # it stayed hidden at the target, so places no longer say who is who
    unvisited: float = 0.0  # s since it was looked for

    @property
    def is_placed(self) -> bool:
        return self.motion.unseen < (FRESH_MINGLED if self.mingled else FRESH)


class Distractors:
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self.tracks: list[Distractor] = []

    def predict(self, seconds: float, camera: Shift, target: Box) -> None:
        for track in self.tracks:
            if track.motion.unseen < FRESH <= track.motion.unseen + seconds:
                track.mingled |= track.motion.box.iou(target) > HIDDEN
            track.motion.predict(seconds, camera)
            track.unvisited += seconds

    def add(self, seen: Candidate, likeness: Likeness) -> None:
        """Note a thing that is apart from the target while the target is sure."""
        if track := self._nearest(seen.box):
            track.motion.correct(seen.box)
            track.likeness, track.peak, track.mingled = likeness, seen.peak, False
            return
        self.tracks.append(Distractor(Motion(seen.box), likeness, seen.peak))
        if len(self.tracks) > MAX_DISTRACTORS:
            # The more like the target a thing is, the longer it is worth remembering.
            stale = max(self.tracks, key=lambda t: t.likeness.distance * (t.motion.unseen + 1))
            self.tracks.remove(stale)

    def follow(self, seen: Candidate) -> None:
        """Move the distractor that this peak is of, if any."""
        track = self._nearest(seen.box)
        if track and track.motion.unseen and seen.peak > FADED * track.peak:
            track.motion.correct(seen.box)

    def overlap(self, box: Box) -> float:
        """The largest IoU with a distractor that was seen a moment ago."""
        fresh = (track.motion for track in self.tracks if track.is_placed)
        return max((motion.box.iou(box) for motion in fresh), default=0.0)

    def threaten(self, box: Box) -> bool:
        """Whether one is about to overlap this box."""
        return self.overlap(box.scaled(NEAR)) > 0

    def odds(self, box: Box, likeness: Likeness, target: Motion) -> float:
        """The log odds that this is the target, against the distractor that explains it best."""
        own, least = target.plausibility(box), math.inf
        for track in self.tracks:
            distance = ONE_VIEW * self._identity.distance(likeness.view, track.likeness.view)
            looks = LOOKS * math.log((distance + FLOOR) / (likeness.distance + FLOOR))
            # Looks say no more than the distractor is unlike the target: of a twin, nothing.
            unlike = track.likeness.distance - min(likeness.distance, TWIN_NOISE)
            looks = min(looks, LOOKS * max(unlike, 0))
            motion = min(max(own - track.motion.plausibility(box), MOTION[0]), MOTION[1])
            least = min(least, looks + (0 if track.mingled else motion))
        return least

    def next_to_visit(self) -> Box | None:
        """Where to look for the one that is most overdue, look-alikes first."""
        if not self.tracks:
            return None
        track = max(self.tracks, key=lambda t: t.unvisited / (t.likeness.distance + FLOOR) ** 2)
        track.unvisited = 0.0
        return track.motion.box

    def _nearest(self, box: Box) -> Distractor | None:
        track = min(self.tracks, key=lambda t: t.motion.box.distance(box), default=None)
        return track if track and track.motion.box.distance(box) < GATE else None
