"""Kernel ridge regression over all cyclic shifts of a patch (Henriques et al. 2012, 2015).

A patch is given as its spectrum, channels x rows x columns; raw pixels are the case of one channel.
Single planes are transformed by OpenCV, whose packed real spectra are twice as fast as SciPy's.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Spectrum
from .fourier import Shape, energy, irfft2

KERNELS = ("gaussian", "polynomial", "linear")


@dataclass(frozen=True)
class Kernel:
    name: str
    sigma: float  # of the Gaussian kernel
    degree: int  # of the polynomial kernel
    shape: Shape  # of a patch

    def correlate(self, x: Spectrum, z: Spectrum) -> Floats:
        """k, the kernel between z and every cyclic shift of x."""
        count = len(x) * self.shape[0] * self.shape[1]
        products = x.conj() * z
        dots = irfft2(products.sum(axis=0) if len(x) > 1 else products[0], self.shape)
        if self.name == "linear":
            return dots / count
        if self.name == "polynomial":
            return np.asarray((dots / count + 1) ** self.degree)
        # exp(-|x - z|^2 / sigma^2), where |x - z|^2 = |x|^2 + |z|^2 - 2 x.z
        dots -= dots.item(0) if x is z else (energy(x, self.shape) + energy(z, self.shape)) / 2
        dots *= 2 / (self.sigma**2 * count)
        return cv2.exp(dots)

    def train(self, x: Spectrum, label: Floats, regularization: float) -> Floats:
        """The dual weights, F(alpha) = F(y) / (F(k) + lambda), from F(y). Both are packed."""
        k = self.correlate(x, x)
        k[0, 0] += regularization  # which adds it at every frequency
        return cv2.divSpectrums(label, cv2.dft(k), 0)

    def detect(self, alpha: Floats, x: Spectrum, z: Spectrum) -> Floats:
        """The response at every cyclic shift of z: F^-1(F(k) F(alpha))."""
        product = cv2.mulSpectrums(cv2.dft(self.correlate(x, z)), alpha, 0)
        return cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
