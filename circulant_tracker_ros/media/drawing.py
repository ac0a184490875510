"""Drawing a track on its frames, and saving them as a video."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import cv2

from ..arrays import Pixels
from ..box import Box
from .frame import Frame
from .outputs import new_output

_COLOURS = {"tracking": (80, 220, 60), "lost": (60, 60, 240)}
_IDLE = (220, 220, 220)
_OTHER = (255, 150, 60)
_PICKING = (0, 220, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
# The codecs that every build of OpenCV can write.
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


def annotate(
    frame: Frame,
    box: Box | None,
    confidence: float,
    state: str,
    label: str = "",
    max_side: int | None = None,
    others: Mapping[str, Box] | None = None,
) -> Pixels:
    """A new BGR picture of the frame with the box, state and confidence, perhaps shrunk to fit.

    `others` are further targets, by name.
    """
    scale = min(1.0, max_side / max(frame.width, frame.height)) if max_side else 1.0
    size = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
    picture = frame.sharp_crop(frame.bounds, size)
    colour = _COLOURS.get(state, _IDLE)
    zoom = max(size[0] / 960, 0.5)
    line = max(round(2 * zoom), 1)
    caption = f"{label} {state}".strip()
    for name, other in (others or {}).items():
        x, y = _rectangle(picture, other.stretched(scale, scale), _OTHER, line)
        cv2.putText(picture, name, (x, y - 2 * line), _FONT, 0.8 * zoom, _OTHER, line, cv2.LINE_AA)
    if box is not None:
        caption += f" {confidence:.2f}"
        # A lost track's box is only a guess, so it is drawn faintly.
        thickness = line + 1 if state == "tracking" else 1
        _rectangle(picture, box.stretched(scale, scale), colour, thickness)
    (width, height), below = cv2.getTextSize(caption, _FONT, zoom, line)
    cv2.rectangle(picture, (0, 0), (width + 2 * below, height + 2 * below), (0, 0, 0), cv2.FILLED)
    cv2.putText(picture, caption, (below, height + below), _FONT, zoom, colour, line, cv2.LINE_AA)
    return picture


def _rectangle(picture: Pixels, box: Box, colour: tuple[int, ...], line: int) -> tuple[int, int]:
    """Gives its top left corner."""
    left, top, right, bottom = (round(min(max(edge, -1e5), 1e5)) for edge in box.edges)
    cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), colour, line)
    return left, top


def draw_picking(picture: Pixels, corner: tuple[float, float] | None, boxes: Iterable[Box]) -> None:
    """Draw the boxes that a click would take, and a first corner, on a picture of full size."""
    height, width = picture.shape[:2]
    for box in boxes:
        _rectangle(picture, box, _PICKING, 1)
    if corner is not None:
        # Across the whole picture, since these are two sides of the box to come.
        x, y = min(round(corner[0]), width - 1), min(round(corner[1]), height - 1)
        line = max(round(width / 640), 1)
        for colour, thickness in (((0, 0, 0), line + 2), (_PICKING, line)):
            cv2.line(picture, (x, 0), (x, height), colour, thickness)
            cv2.line(picture, (0, y), (width, y), colour, thickness)


@contextmanager
def write_video(
    path: Path | str, rate: float, pixel_aspect: float = 1.0
) -> Iterator[Callable[[Pixels], None]]:
    """Give a function that adds a BGR picture to a new video, which has the first one's size.

    Pixels that are not square are stretched until they are, since OpenCV cannot state their shape.
    """
    if (codec := _CODECS.get(Path(path).suffix.lower())) is None:
        raise ValueError(f"{path}: a video's name ends in one of {', '.join(_CODECS)}")
    with new_output(path) as draft:
        writer, size, count = cv2.VideoWriter(), (0, 0), 0

        def write(picture: Pixels) -> None:
            nonlocal size, count
            if not writer.isOpened():
                width = round(picture.shape[1] * pixel_aspect)
                size = max(width & ~1, 2), max(picture.shape[0] & ~1, 2)  # codecs' rule
                fourcc = cv2.VideoWriter.fourcc(*codec)
                if not writer.open(str(draft.absolute()), fourcc, round(rate, 2), size):
                    raise OSError(f"{path}: OpenCV cannot write a {size[0]}x{size[1]} video")
            writer.write(picture if picture.shape[1::-1] == size else cv2.resize(picture, size))
            count += 1

        try:
            yield write
        finally:
            writer.release()
        if not count:
            raise ValueError(f"{path}: there are no frames to write")
        if (stored := _count_frames(draft)) < count:  # OpenCV reports no failed write
            raise OSError(f"{path}: only {stored} of {count} frames were saved; is the disk full?")


def _count_frames(path: Path) -> int:
    capture = cv2.VideoCapture(str(path.absolute()))
    capture.set(cv2.CAP_PROP_FORMAT, -1)  # without decoding them
    count = sum(iter(capture.grab, False))
    capture.release()
    return count
