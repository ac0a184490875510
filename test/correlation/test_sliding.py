import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros.correlation.fourier import irfft2, rfft2
from circulant_tracker_ros.correlation.sliding import slide

sides = st.integers(3, 9)


@given(sides, sides, st.integers(0, 20), st.integers(0, 99))
def test_sliding_agrees_with_opencvs_template_matching(rows, columns, room, seed):
    random = np.random.default_rng(seed)
    picture = random.uniform(-200, 255, (rows + room, columns + 11, 3)).astype(np.float32)
    template = random.uniform(0, 255, (rows, columns, 3)).astype(np.float32)
    before = picture.copy()
    correlation, squares = slide(picture, template)
    expected = cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED)
    assert correlation == pytest.approx(expected, abs=1e-3)
    expected = cv2.matchTemplate(picture, template, cv2.TM_SQDIFF) / template.size
    assert squares == pytest.approx(expected, rel=1e-3)
    assert np.array_equal(picture, before)


def test_a_blank_picture_correlates_with_nothing():
    template = np.random.default_rng(0).uniform(0, 255, (6, 7, 3)).astype(np.float32)
    assert abs(slide(np.full((30, 30, 3), 250, np.float32), template)[0]).max() < 0.01


@given(st.sampled_from([(), (1,), (3,)]), st.integers(2, 40), st.integers(2, 40))
def test_a_plane_and_a_stack_transform_as_in_numpy(stack, rows, columns):
    values = np.random.default_rng(rows).normal(size=(*stack, rows, columns)).astype(np.float32)
    assert rfft2(values) == pytest.approx(np.fft.rfft2(values), abs=1e-3)
    assert irfft2(rfft2(values), (rows, columns)) == pytest.approx(values, abs=1e-4)
