"""Things that were seen beside the target, and so are not the target, as short tracks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..box import Box
from ..media.frame import Frame
from .camera_motion import Shift
from .identity import Identity, Likeness, Looks
from .motion import Motion
from .settings import TrackSettings

MAX_DISTRACTORS = 8
GATE = 0.6  # sizes from where a distractor should be, within which a peak can be of it
OFF_COURSE = 0.25  # likewise, beyond which a peak is compared with that place
MINGLED = 3.0  # one that stayed hidden at the target counts as there so many times as long
HIDDEN = 0.5  # IoU with the target
NEAR = 1.4  # target sizes
ALIKE = 1.5  # the distance between views within which two things are alike

# Who is who goes by the ratio of the distances between views, and by the two motions.
LOOKS = 6.0  # log odds for each factor e in that ratio
FLOOR = 0.15  # added to each distance
TWIN_NOISE = 0.35  # views of one thing differ by this much
MOTION = -3.5, 6.0  # the least and the most log odds: looks can outweigh an odd move
MINGLED_MOTION = 0.2  # the share that is left of it, and then only to bear out the looks


@dataclass(eq=False)
class Distractor:
    motion: Motion
    looks: Looks  # from when it was last seen beside the target
    mingled: bool = False  # it stayed hidden at the target, so places say little of who is who
    unvisited: float = 0.0  # s since it was looked for


class Distractors:
    def __init__(self, identity: Identity, settings: TrackSettings) -> None:
        self._identity, self._fresh = identity, settings.distractor_time
        self.tracks: list[Distractor] = []

    def predict(self, seconds: float, camera: Shift, target: Box) -> None:
        for track in self.tracks:
            if track.motion.unseen < self._fresh <= track.motion.unseen + seconds:
                track.mingled |= track.motion.box.iou(target) > HIDDEN
            track.motion.predict(seconds, camera)
            track.unvisited += seconds

    def add(self, seen: Box, looks: Looks) -> None:
        """Note a thing that is not the target."""
        if track := self._nearest(seen):
            track.motion.correct(seen)
            track.looks, track.mingled = looks, False
            return
        self.tracks.append(Distractor(Motion(seen), looks))
        if len(self.tracks) > MAX_DISTRACTORS:
            # The more like the target a thing is, the longer it is worth remembering.
            stale = max(self.tracks, key=lambda t: t.looks.distance * (t.motion.unseen + 1))
            self.tracks.remove(stale)

    def suspect(self, seen: Box, looks: Looks) -> None:
        """The same for a search's find. It may be badly framed, so the more alike view is kept."""
        known = self._nearest(seen)
        if known and known.looks.distance < looks.distance:
            looks = known.looks
        self.add(seen, looks)

    def follow(self, seen: Box) -> None:
        """Move the distractor that this thing is, if any."""
        if track := self._awaited(seen):
            track.motion.correct(seen)

    def glimpse(self, frame: Frame, peak: Box) -> None:
        """The same for a filter's peak, which has to look like it: background has peaks too.

        So has a thing's flank, which is why a peak off its course has to look the more like it.
        """
        if not (track := self._awaited(peak)):
            return
        distance, expected = self._unlikeness(frame, peak, track), track.motion.box
        on_course = expected.distance(peak) <= OFF_COURSE
        if distance < ALIKE and (on_course or distance < self._unlikeness(frame, expected, track)):
            track.motion.correct(peak)

    def overlap(self, box: Box) -> float:
        """The largest IoU with a distractor that was seen a moment ago."""
        return max([0.0, *map(box.iou, self._places())])

    def threaten(self, box: Box, watched: Sequence[Box] = ()) -> bool:
        """Whether one is about to overlap this box, other than those in the `watched` boxes."""
        near = filter(box.scaled(NEAR).iou, self._places())
        return any(all(each.distance(place) >= GATE for each in watched) for place in near)

    def odds(self, box: Box, likeness: Likeness, target: Motion, within: float = math.inf) -> float:
        """The log odds that this is the target, against the distractor that explains it best.

        Only those count whose looks are `within` this distance of the target's.
        """
        alike = (track for track in self.tracks if track.looks.distance <= within)
        return self.odds_against(alike, box, likeness, target)

    def odds_against(
        self, others: Iterable[Distractor], box: Box, likeness: Likeness, target: Motion
    ) -> float:
        own, least = target.plausibility(box), math.inf
        for track in others:
            distance = self._identity.distance(likeness.view, track.looks.view)
            looks = LOOKS * math.log((distance + FLOOR) / (likeness.distance + FLOOR))
            # Looks say no more than the distractor is unlike the target: of a twin, nothing.
            unlike = max(track.looks.distance - min(likeness.distance, TWIN_NOISE), 0)
            most_against = LOOKS * max(track.looks.distance - FLOOR, 0)
            looks = min(max(looks, -most_against), LOOKS * unlike * (1 + unlike))
            motion = min(max(own - track.motion.plausibility(box), MOTION[0]), MOTION[1])
            if track.mingled:
                motion = min(MINGLED_MOTION * motion, max(looks, 0))
            least = min(least, looks + motion)
        return least

    def visit(self) -> Box:
        """Where to look for the one that is most overdue, look-alikes first. There must be one."""
        track = max(self.tracks, key=lambda t: t.unvisited / (t.looks.distance + FLOOR) ** 2)
        track.unvisited = 0.0
        return track.motion.box

    def _places(self) -> list[Box]:
        """Of those that were seen a moment ago."""
        return [
            track.motion.box
            for track in self.tracks
            if track.motion.unseen < self._fresh * (MINGLED if track.mingled else 1)
        ]

    def _unlikeness(self, frame: Frame, box: Box, track: Distractor) -> float:
        return self._identity.distance(self._identity.view(frame, box), track.looks.view)

    def _awaited(self, box: Box) -> Distractor | None:
        track = self._nearest(box)
        return track if track and track.motion.unseen else None

    def _nearest(self, box: Box) -> Distractor | None:
        track = min(self.tracks, key=lambda t: t.motion.box.distance(box), default=None)
        return track if track and track.motion.box.distance(box) < GATE else None
