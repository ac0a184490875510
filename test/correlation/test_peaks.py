import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros.correlation.peaks import cyclic_peak, cyclic_peaks, summits

shapes = st.tuples(st.integers(1, 12), st.integers(1, 12))


def noise(shape, seed):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


@given(shapes, st.integers(0, 99))
def test_summits_are_the_highest_place_and_the_inner_local_maxima_in_order(shape, seed):
    response = noise(shape, seed)
    expected = {np.unravel_index(response.argmax(), shape)} | {
        (row, column)
        for row in range(1, shape[0] - 1)
        for column in range(1, shape[1] - 1)
        if response[row, column] == response[row - 1 : row + 2, column - 1 : column + 2].max()
    }
    assert list(summits(response)) == sorted(expected, key=lambda place: -response[place])


@pytest.mark.parametrize("shape", [(32, 40), (31, 37)])
def test_cyclic_peaks_are_found_between_cells_and_across_the_wrap(shape):
    bumps = [(9.3, -7.6, 1.0), (-0.4, 0.3, 0.7), (-11.2, 8.4, 0.4)]
    y, x = np.meshgrid(*(np.fft.fftfreq(side, 1 / side) for side in shape), indexing="ij")
    response = sum(top * np.exp(-((x - dx) ** 2 + (y - dy) ** 2) / 8) for dx, dy, top in bumps)
    found = [peak for peak in cyclic_peaks(response.astype(np.float32)) if peak.value > 0.01]
    assert np.array(found) == pytest.approx(np.array(bumps), abs=0.05)


@given(shapes, st.integers(0, 99))
def test_cyclic_peaks_begin_with_the_highest_and_descend(shape, seed):
    peaks = list(cyclic_peaks(noise(shape, seed)))
    assert peaks[0] == cyclic_peak(noise(shape, seed))
    values = [peak.value for peak in peaks]
    assert values == sorted(set(values), reverse=True)
