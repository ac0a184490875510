"""CFNet's tracking loop (Valmadre et al. 2017, section 3.2)."""

from __future__ import annotations

import copy
import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from ...arrays import Floats, Pixels
from ...box import Box
from ...correlation.peaks import Peak
from ...media.frame import Frame
from ...networks.embedder import Embedder
from ..interface import Candidate
from .architecture import STRIDE
from .crops import exemplar_region
from .devices import choose_device, describe
from .matcher import Matcher, Request
from .responses import favoured_peaks, height_near, move_prior
from .settings import CFNetSettings
from .weights import load_weights

logger = logging.getLogger(__name__)

MIN_SIDE = 4.0  # px
MAX_PEAK = 1.2  # of the first; after a start on next to nothing, anything would be far above it


class Pace(NamedTuple):
    """How much a loop does in a frame. Windows are cells on each side of the guess, at most."""

    search_cells: int
    sizes_cells: int
    sizes_every: int  # frames
    learn_every: int


PACES = {"paper": Pace(99, 99, 1, 1), "fast": Pace(12, 4, 3, 8)}

Stretch = tuple[float, float]  # factors on width and height


class _Turn(NamedTuple):
    """Where a chain of candidates stands in its round of size trials."""

    wait: int = 0  # frames until the next
    kept: int = 0  # trials that changed nothing


class _Searched(NamedTuple):
    guess: Box
    response: Floats
    peak: Peak
    trials: dict[Stretch, Request]  # around the guess, if `locate` asked for them ahead
    next_turn: _Turn = _Turn()


class CFNet:
    cues: tuple[str, ...] = ()
    follows_size = True

    def __init__(self, settings: CFNetSettings) -> None:
        device = choose_device(settings.device)
        weights = load_weights(settings.weights)
        self.calibration = weights.calibration or load_weights().calibration
        self.embedder = Embedder(settings.embedder)
        self._waits_cost = device.type == "cuda"
        self._motion = settings.motion(weights.tracking)
        self._architecture = weights.network.architecture
        self._pace = PACES[settings.loop]
        self._search_cells = min(self._pace.search_cells, self._architecture.margin)
        self._sizes_cells = min(self._pace.sizes_cells, self._search_cells)
        self._prior = move_prior(self._architecture.margin, self._search_cells)
        precision = settings.precision
        if precision == "auto":
            precision = "float16" if device.type == "cuda" else "float32"
        self._matcher = Matcher(
            weights.network,
            device,
            getattr(torch, precision),
            rate=1 - (1 - self._motion.learning_rate) ** self._pace.learn_every,
            search_px=self._side(self._search_cells),
            sizes_px=self._side(self._sizes_cells),
        )
        logger.info("cfnet runs on %s, in %s", describe(device), precision)

    def another(self) -> CFNet:
        return copy.copy(self)

    def fork(self) -> CFNet:
        return copy.copy(self)  # learning replaces the template

    def start(self, frame: Frame, box: Box) -> None:
        # The crops stretch with the box, so that the target keeps its first shape in them.
        side = exemplar_region(box).width / self._architecture.exemplar_px
        self._per_pixel = side / box.width, side / box.height
        self._template = self._matcher.begin(self._crop(frame, box, self._architecture.margin))
        # Peaks are shares of this one, so that one fit of the confidence serves any weights.
        crop = self._crop(frame, box, self._search_cells)
        response = self._matcher.fetch(self._matcher.search(self._template, crop))
        self._own_peak = max(float(response.max()), 1e-6)
        self._lessons, self._expected = 0, _Turn()

    def locate(
        self, frame: Frame, guesses: Sequence[Box], crowded: bool = False
    ) -> list[Iterator[Candidate]]:
        crops = (self._crop(frame, guess, self._search_cells) for guess in guesses)
        searches = [self._matcher.search(self._template, crop) for crop in crops]
        trials: list[dict[Stretch, Request]] = [{} for _ in guesses]
        if guesses and self._waits_cost and not self._expected.wait:
            # The trials that `refine` is likely to want come along, so that a frame waits once.
            trials[0] = self._try(frame, guesses[0], self._stretches(self._expected))
        return list(map(self._candidates, guesses, searches, trials))

    def refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        seen: _Searched = candidate.sample
        turn: _Turn = last.sample.next_turn if last else _Turn()
        is_near = max(abs(seen.peak.dx), abs(seen.peak.dy)) <= self._sizes_cells - 1
        box = candidate.box
        if turn.wait:
            turn = turn._replace(wait=turn.wait - 1)
        elif is_near or last is None:  # after a long move, the trial waits for a calmer frame
            stretches = self._stretches(turn)
            if is_near:
                ready = seen.trials.keys() == set(stretches)
                trials = seen.trials if ready else self._try(frame, seen.guess, stretches)
                stretch = self._best_stretch(seen.peak, seen.response, trials)
            else:
                [same] = self._try(frame, box, [(1, 1)]).values()
                trials = self._try(frame, box, stretches)
                stretch = self._best_stretch(Peak(0, 0, 0), self._matcher.fetch(same), trials)
            if stretch is None:
                turn = _Turn(self._pace.sizes_every - 1, turn.kept + 1)
            else:  # and the next frame tries for more
                box = self._stretched(box, stretch, frame)
        return Candidate(box, candidate.peak, seen._replace(next_turn=turn))

    def learn(self, frame: Frame, candidate: Candidate, steady: bool = False) -> None:
        self._lessons += 1
        self._expected = candidate.sample.next_turn
        if self._lessons % self._pace.learn_every == 0:
            crop = self._crop(frame, candidate.box, self._architecture.margin)
            self._template = self._matcher.adapt(self._template, crop)

    def _candidates(
        self, guess: Box, search: Request, trials: dict[Stretch, Request]
    ) -> Iterator[Candidate]:
        response = self._matcher.fetch(search)
        x, y = STRIDE * self._per_pixel[0] * guess.width, STRIDE * self._per_pixel[1] * guess.height
        for peak in favoured_peaks(response, self._prior, self._motion.window_weight):
            share = min(peak.value / self._own_peak, MAX_PEAK)
            box = guess.moved(peak.dx * x, peak.dy * y)
            yield Candidate(box, share, _Searched(guess, response, peak, trials))

    def _stretches(self, turn: _Turn) -> list[Stretch]:
        """Smaller and larger; or, turn about with that, wider and taller."""
        size, shape = self._motion.scale_step, self._motion.aspect_step
        x, y = (shape, 1 / shape) if shape > 1 and turn.kept % 2 else (size, size)
        return [(x, y), (1 / x, 1 / y)]

    def _try(self, frame: Frame, box: Box, stretches: list[Stretch]) -> dict[Stretch, Request]:
        boxes = {(x, y): Box.around(*box.center, box[2] * x, box[3] * y) for x, y in stretches}
        return {
            stretch: self._matcher.sizes(self._template, self._crop(frame, each, self._sizes_cells))
            for stretch, each in boxes.items()
        }

    def _best_stretch(
        self, peak: Peak, response: Floats, trials: dict[Stretch, Request]
    ) -> Stretch | None:
        best, highest = None, height_near(response, peak)
        for (x, y), trial in trials.items():
            other = self._matcher.fetch(trial)
            height = (
                height_near(other, Peak(peak.dx / x, peak.dy / y, 0)) * self._motion.scale_penalty
            )
            if height > max(highest, 0):
                best, highest = (x, y), height
        return best

    def _stretched(self, box: Box, stretch: Stretch, frame: Frame) -> Box:
        width, height = (
            _resized(length, 1 + self._motion.scale_rate * (factor - 1), limit)
            for length, factor, limit in zip(
                box[2:], stretch, (frame.width, frame.height), strict=True
            )
        )
        return Box.around(*box.center, width, height)

    def _side(self, cells: int) -> int:
        return self._architecture.exemplar_px + 2 * STRIDE * cells

    def _crop(self, frame: Frame, box: Box, cells: int) -> Pixels:
        """The target at the network's scale, with room for it to move this many cells."""
        side = self._side(cells)
        width, height = (
            side * self._per_pixel[0] * box.width,
            side * self._per_pixel[1] * box.height,
        )
        return frame.sharp_crop(Box.around(*box.center, width, height), (side, side))


def _resized(length: float, factor: float, limit: float) -> float:
    """A side does not pass a few pixels or the image, though it may have begun beyond them."""
    return min(max(length * factor, min(length, MIN_SIDE)), max(length, limit))
