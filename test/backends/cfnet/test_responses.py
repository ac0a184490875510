import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros.backends.cfnet.responses import favoured_peaks, height_near, move_prior
from circulant_tracker_ros.correlation.peaks import Peak

Y, X = np.mgrid[-6:7, -6:7].astype(np.float32)
PRIOR = np.exp(-(X**2 + Y**2) / 20) / np.exp(-(X**2 + Y**2) / 20).mean()
shifts = st.floats(-5, 5)


def bump(x, y, height):
    return height - 0.05 * ((X - x) ** 2 + (Y - y) ** 2)


def favoured_peak(response, prior, weight):
    return next(favoured_peaks(response, prior, weight))


@given(shifts, shifts)
def test_a_peak_between_cells_is_found_with_its_height(x, y):
    assert favoured_peak(bump(x, y, 0.7), PRIOR, 0) == pytest.approx((x, y, 0.7), abs=1e-3)
    assert height_near(bump(x, y, 0.7), Peak(x, y, 0)) == pytest.approx(0.7, abs=1e-3)


def test_a_narrow_search_weighs_moves_as_the_full_one():
    full = move_prior(16, 16)
    assert (full.shape, full.mean()) == ((33, 33), pytest.approx(1))
    np.testing.assert_array_equal(move_prior(16, 12), full[4:-4, 4:-4])


def test_the_prior_prefers_the_nearer_of_two_like_peaks_and_leaves_its_value():
    response = np.maximum(bump(0, 0, 0.5), bump(5, 5, 0.55)).clip(0)
    assert favoured_peak(response, PRIOR, 0).dx == pytest.approx(5)
    assert favoured_peak(response, PRIOR, 0.3) == pytest.approx((0, 0, 0.5))
