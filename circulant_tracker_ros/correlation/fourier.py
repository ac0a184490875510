"""Real Fourier transforms over the last two axes, in single precision.

SciPy transforms a stack of planes in one call. For one small plane, OpenCV takes half the time.
"""

from functools import lru_cache

import cv2
import numpy as np
from scipy import fft

from ..arrays import Array, Floats, Spectrum

Shape = tuple[int, int]  # rows, columns


def rfft2(values: Floats) -> Spectrum:
    *stack, rows, columns = values.shape
    if values.size > rows * columns:
        return np.asarray(fft.rfft2(values))
    whole = cv2.dft(values.reshape(rows, columns), flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)
    return whole.reshape(*stack, rows, columns)[..., : columns // 2 + 1].copy()


def irfft2(spectrum: Spectrum, shape: Shape) -> Floats:
    if spectrum.ndim > 2:
        # Naming the size costs a fifth of a small transform, and only an odd width needs it.
        return np.asarray(fft.irfft2(spectrum, shape if shape[1] % 2 else None))
    whole = np.zeros((*shape, 2), np.float32)  # of which OpenCV reads only the left half
    whole.view(np.complex64)[:, : spectrum.shape[1], 0] = spectrum
    return cv2.idft(whole, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)


def shifted(spectrum: Spectrum, shape: Shape, dx: float, dy: float) -> Spectrum:
    """The spectrum of the patch once its content has moved by -dx, -dy, cyclically."""
    rows, columns = _radians(shape)
    return np.asarray(spectrum * (np.exp(rows * dy) * np.exp(columns * dx)))


def energy(spectrum: Spectrum, shape: Shape) -> float:
    """The sum of the patch's squares, by Parseval's theorem."""
    # Every column stands for two, but for the first and, at an even width, the last.
    single = spectrum[..., :: shape[1] // 2 + shape[1] % 2]
    total = 2 * np.vdot(spectrum, spectrum).real - np.vdot(single, single).real
    return float(total) / (shape[0] * shape[1])


@lru_cache(maxsize=16)
def _radians(shape: Shape) -> tuple[Array, Array]:
    rows, columns = fft.fftfreq(shape[0])[:, np.newaxis], fft.rfftfreq(shape[1])
    return (2j * np.pi * rows).astype(np.complex64), (2j * np.pi * columns).astype(np.complex64)
