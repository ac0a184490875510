"""Comparing a small template with every place in a picture."""

from __future__ import annotations

import cv2
import numpy as np

from ..arrays import Floats


def slide(picture: Floats, template: Floats) -> tuple[Floats, Floats]:
    """The correlation, and the mean squared difference, wherever the template fits.

    Both arrays are rows x columns x 3. These are `cv2.matchTemplate`'s TM_CCOEFF_NORMED and
    TM_SQDIFF, which take five times as long for a template of a few cells, through their FFTs.
    """
    rows, columns = template.shape[:2]
    size, means = (columns, rows), np.array(cv2.mean(template)[:3], np.float32)
    centred = template - means
    own = float(np.vdot(centred, centred)) / (rows * columns)
    # Means over each window, with the channels summed: of x t, of x^2, and of x, squared.
    products, squares, levels = np.zeros((3, *picture.shape[:2]), np.float32)
    for plane, weights, mean in zip(cv2.split(picture), cv2.split(centred), means, strict=True):
        plane -= mean
        products += cv2.filter2D(plane, -1, weights / (rows * columns), anchor=(0, 0))
        cv2.accumulateSquare(plane, squares)
        cv2.accumulateSquare(cv2.blur(plane, size, anchor=(0, 0)), levels)
    squares = cv2.blur(squares, size, anchor=(0, 0))
    correlation = products / np.sqrt(np.abs(squares - levels) * own + 1)
    fits = slice(len(picture) - rows + 1), slice(picture.shape[1] - columns + 1)
    return correlation[fits], np.abs(squares - 2 * products + own)[fits] / 3
