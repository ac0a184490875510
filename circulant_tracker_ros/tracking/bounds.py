"""Keeping a box on the image."""

from ..box import Box
from ..media.frame import Frame

MIN_SIDE = 3.0  # px


def bounded(box: Box, frame: Frame) -> Box:
    """The nearest box that overlaps the image, from a few pixels to the image in size."""
    width, height = box.width, box.height
    if box.is_inside(frame.width, frame.height) and width >= MIN_SIDE <= height:
        return box
    x, y = box.center
    width, height = min(max(width, MIN_SIDE), frame.width), min(max(height, MIN_SIDE), frame.height)
    x = min(max(x, -0.4 * width), frame.width + 0.4 * width)
    y = min(max(y, -0.4 * height), frame.height + 0.4 * height)
    return Box.around(x, y, width, height)


def visible_share(box: Box, frame: Frame) -> float:
    if box.is_inside(frame.width, frame.height):
        return 1.0
    return box.shared_area(frame.bounds) / (box.width * box.height)


def first_box(box: Box, frame: Frame) -> Box:
    """A user's box, cut to the image if it is mostly outside, or a ValueError."""
    if min(box.width, box.height) < 1:
        raise ValueError(
            f"box {box} is under a pixel in size; give pixels, not shares of the image"
        )
    if min(box.clipped(frame.bounds)[2:]) < 0.5:
        raise ValueError(f"box {box} lies outside the {frame.width}x{frame.height} image")
    mostly_outside = box.shared_area(frame.bounds) < 0.4 * box.side**2
    return (
        box.clipped(frame.bounds)
        if mostly_outside or bounded(box, frame).side < box.side - 1e-6
        else box
    )
