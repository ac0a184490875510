import shutil

import cv2
import numpy as np
import pytest

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.backends.hybrid.refiner import SHIPPED as REFINER
from circulant_tracker_ros.media.frame import ArrayFrame
from circulant_tracker_ros.media.synthetic import texture
from circulant_tracker_ros.networks.embedder import LENGTH, SHIPPED, Embedder

BOX = Box(130, 40, 56, 160)
BLACK, GREY, DENIM, RED = (28, 26, 26), (125, 125, 125), (120, 90, 65), (40, 35, 150)


def street(seed, top=None, bottom=None, stride=10):
    """A background, with a drawn person in BOX if there are clothes."""
    image = texture(320, 240, seed=seed) // 2 + 70
    if top is not None:
        for side in (-1, 1):
            cv2.line(image, (158 + side * 7, 120), (158 + side * stride, 193), bottom, 14)
            cv2.line(image, (158 + side * 17, 70), (158 + side * 22, 118), top, 9)
        cv2.rectangle(image, (142, 64), (174, 122), top, -1)
        cv2.ellipse(image, (158, 52), (9, 12), 0, 0, 360, (125, 145, 190), -1)
        cv2.ellipse(image, (158, 48), (10, 8), 0, 180, 360, (25, 30, 40), -1)
    return cv2.GaussianBlur(image, (0, 0), 1)


def vector(image, box=BOX):
    return Embedder().describe(ArrayFrame(image), [box])[0]


def test_a_person_elsewhere_is_nearer_than_another_person_or_nobody_in_their_place():
    first = vector(street(0, BLACK, DENIM))
    far_away = cv2.resize(street(1, BLACK, DENIM, 20), (80, 60), interpolation=cv2.INTER_AREA)
    same = first @ vector(far_away, BOX.moved(6, -8).scaled(1.15).stretched(0.25, 0.25))
    for clothes in (BLACK, BLACK), (GREY, DENIM), (RED, DENIM), (DENIM, BLACK), ():
        assert same > first @ vector(street(0, *clothes)) + 0.1, clothes


def test_grey_footage_tells_light_from_dark():
    first, same, other = (
        vector(cv2.cvtColor(street(seed, top, BLACK), cv2.COLOR_BGR2GRAY))
        for seed, top in ((0, (220,) * 3), (1, (210,) * 3), (0, BLACK))
    )
    assert first @ same > first @ other + 0.3


def test_a_batch_gives_the_unit_rows_of_its_single_boxes():
    embedder, frame = Embedder(), ArrayFrame(street(0, RED, DENIM))
    boxes = [BOX, Box(-50, -50, 20, 20), Box(10, 10, 2, 2), frame.bounds]
    together = embedder.describe(frame, boxes)
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    for row, box in zip(together, boxes, strict=True):
        assert embedder.describe(frame, [box])[0] == pytest.approx(row, abs=1e-4)
    assert embedder.describe(frame, []).shape == (0, LENGTH)


def test_an_empty_name_is_the_shipped_network_and_a_tilde_is_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(SHIPPED, tmp_path / "mine.onnx")
    frame = ArrayFrame(street(0, RED, DENIM))
    shipped, mine = (Embedder(name).describe(frame, [BOX]) for name in ("", "~/mine.onnx"))
    assert mine == pytest.approx(shipped, abs=1e-6)
    with pytest.raises(ValueError, match=r"~no-such-user/mine\.onnx is not a file"):
        Embedder("~no-such-user/mine.onnx")


@pytest.mark.parametrize("backend", ["hybrid", "cfnet"])
def test_a_backend_loads_the_file_that_its_setting_names(backend, tmp_path):
    if backend == "cfnet":
        pytest.importorskip("torch", reason="cfnet needs torch")
    with pytest.raises(ValueError, match=r"the embedder .*mine\.onnx is not a file"):
        create_tracker(backend, embedder=tmp_path / "mine.onnx")


def test_a_wrong_file_is_named(tmp_path):
    path = tmp_path / "net.onnx"
    with pytest.raises(ValueError, match=r"net\.onnx is not a file"):
        Embedder(path)
    path.write_text("not a network")
    with pytest.raises(ValueError, match=r"net\.onnx is not an ONNX network"):
        Embedder(path)
    with pytest.raises(ValueError, match=r"refiner\.onnx does not compute vectors from pixels"):
        Embedder(REFINER)
