"""A linear filter that is confined to the target and changes slowly: STRCF (Li et al. 2018).

Its training window can be wide, so that it learns against real background.
"""

from ..arrays import Floats, Spectrum
from .fourier import irfft2, rfft2


def train_confined(
    x: Spectrum, label: Spectrum, support: Floats, previous: Spectrum, inertia: float
) -> Spectrum:
    """Two ADMM steps on |corr(f, x) - y|^2 + inertia |f - previous|^2, with f = 0 off `support`."""
    count = support.size
    conjugate = x.conj()
    energy = (x * conjugate).real.sum(axis=0)
    pull = x * (label / count) + inertia * previous

    def solve(right: Spectrum, weight: float) -> Spectrum:
        """(x x^H / n + weight) f = right at each frequency, by the Sherman-Morrison formula."""
        f: Spectrum = right - x * ((conjugate * right).sum(axis=0) / (energy + count * weight))
        f *= 1 / weight
        return f

    free = solve(pull, inertia + 1)
    confined = rfft2(irfft2(free, support.shape) * support)
    # The multiplier after one step is free - confined; the penalty then falls from 1 to 0.1.
    return solve(pull + 1.1 * confined - free, inertia + 0.1)
