"""A linear filter that is confined to the target and changes slowly: STRCF (Li et al. 2018).

Its training window can be wide, so that it learns against real background.
"""

from types import ModuleType
from typing import Any

from . import fourier


def train_confined(
    x: Any, label: Any, support: Any, previous: Any, inertia: float, fft: ModuleType = fourier
) -> Any:
    """Two ADMM steps on |corr(f, x) - y|^2 + inertia |f - previous|^2, with f = 0 off `support`.

    Spectra end in channels x rows x columns. They are NumPy's, or torch's with `torch.fft`, so
    that a network is trained through the very filter that tracks.
    """
    shape = support.shape[-2:]
    count = shape[0] * shape[1]
    conjugate = x.conj()
    energy = (x * conjugate).real.sum(axis=-3, keepdims=True)
    pull = x * (label / count) + inertia * previous

    def solve(right: Any, weight: float) -> Any:
        """(x x^H / n + weight) f = right at each frequency, by the Sherman-Morrison formula."""
        along = (conjugate * right).sum(axis=-3, keepdims=True)
        f = right - x * (along / (energy + count * weight))
        f *= 1 / weight
        return f

    free = solve(pull, inertia + 1)
    confined = fft.rfft2(fft.irfft2(free, shape) * support)
    # The multiplier after one step is free - confined; the penalty then falls from 1 to 0.1.
    return solve(pull + 1.1 * confined - free, inertia + 0.1)
