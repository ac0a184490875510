"""Gradient and colour features on a grid of cells."""

from functools import lru_cache

import cv2
import numpy as np

from ..arrays import Array, Floats, Pixels

CELL_PX = 4
ORIENTATIONS = 12  # over the full circle
GRADIENT_CHANNELS = ORIENTATIONS + ORIENTATIONS // 2

_BLEND = np.array((0.125, 0.75, 0.125), np.float32)  # stands in for HOG's bilinear votes


def gradient_cells(grey: Pixels, out: Floats | None = None) -> Floats:
    """Histograms of oriented gradients, signed and unsigned: channels x rows x columns.

    After Felzenszwalb et al. 2010, with fewer orientations and one normaliser instead of four.
    """
    rows, columns = grey.shape[0] // CELL_PX, grey.shape[1] // CELL_PX
    magnitude, angle = cv2.cartToPolar(
        cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)
    )
    # Rounding puts upright and level edges in the middle of a bin. The last bin is the first.
    bins = cv2.convertScaleAbs(angle, alpha=ORIENTATIONS / (2 * np.pi))
    slots = np.multiply(bins, rows * columns, dtype=np.intp)
    slots += _cell_numbers(rows, columns)
    sums = np.bincount(slots.ravel(), magnitude.ravel(), (ORIENTATIONS + 1) * rows * columns)
    votes = sums.astype(np.float32).reshape(-1, columns)
    votes[:rows] += votes[-rows:]
    signed = cv2.sepFilter2D(votes[:-rows], -1, _BLEND, _BLEND).reshape(-1, rows, columns)
    unsigned = signed[: ORIENTATIONS // 2] + signed[ORIENTATIONS // 2 :]
    energy = cv2.blur(np.square(unsigned).sum(axis=0), (3, 3))
    cells = np.concatenate((signed, unsigned), out=out)
    cells *= 1 / np.sqrt(energy + 400)  # the floor keeps sensor noise from looking like texture
    return np.asarray(np.minimum(cells, 0.5, out=cells))


def cell_features(ycrcb: Pixels) -> Floats:
    """Gradient histograms, and each cell's colour against the patch's mean colour."""
    rows, columns = ycrcb.shape[0] // CELL_PX, ycrcb.shape[1] // CELL_PX
    features = np.empty((GRADIENT_CHANNELS + 3, rows, columns), np.float32)
    gradient_cells(cv2.extractChannel(ycrcb, 0), features[:GRADIENT_CHANNELS])
    half = cv2.resize(ycrcb, (2 * columns, 2 * rows), interpolation=cv2.INTER_AREA)
    colours = cv2.resize(half, (columns, rows), interpolation=cv2.INTER_AREA)
    features[-3:] = colours.transpose(2, 0, 1)
    features[-3:] -= np.array(cv2.mean(colours)[:3], np.float32).reshape(3, 1, 1)
    features[-3:] *= _COLOUR_GAINS
    return features


_COLOUR_GAINS = np.array((1 / 160, 1 / 40, 1 / 40), np.float32).reshape(3, 1, 1)


@lru_cache(maxsize=8)
def _cell_numbers(rows: int, columns: int) -> Array:
    numbers = np.arange(rows * columns).reshape(rows, columns)
    return numbers.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)
