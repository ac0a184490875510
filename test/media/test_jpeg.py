import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros import Box, create_tracker
from circulant_tracker_ros.media.encodings import compressed_frame
from circulant_tracker_ros.media.frame import Levels, as_frame
from circulant_tracker_ros.media.levels import Detail
from circulant_tracker_ros.media.synthetic import footage, texture

PICTURE = texture(643, 485, grain=40)


def packed(picture, suffix=".jpg", *options):
    return cv2.imencode(suffix, picture, options)[1].tobytes()


JPEG = packed(PICTURE)
DECODED = cv2.imdecode(np.frombuffer(JPEG, np.uint8), cv2.IMREAD_COLOR)


@pytest.fixture
def decodes(monkeypatch):
    """The shape of each picture that OpenCV decodes."""
    shapes, imdecode = [], cv2.imdecode

    def watched(*arguments):
        pixels = imdecode(*arguments)
        shapes.append(pixels.shape)
        return pixels

    monkeypatch.setattr(cv2, "imdecode", watched)
    return shapes


@pytest.mark.parametrize("step", [0.5, 1, 2, 3, 4, 8, 14])
@pytest.mark.parametrize("grey", [False, True])
def test_a_reduced_crop_shows_the_same_place(step, grey):
    region = Box(21.3, 14.8, 32 * step, 32 * step)
    crop = compressed_frame(JPEG).crop(region, (32, 32), grey)
    assert np.abs(crop.astype(int) - as_frame(DECODED).crop(region, (32, 32), grey)).mean() < 1.5


@pytest.mark.parametrize(("method", "rows"), [("crop", 243), ("sharp_crop", 485)])
def test_a_crop_is_enlarged_unless_it_has_to_be_sharp(decodes, method, rows):
    getattr(compressed_frame(JPEG), method)(Box(9, 9, 128, 128), (128, 128))
    assert decodes[0][0] == rows


def test_a_tiny_picture_is_whole():
    data = packed(PICTURE[:48, :64])
    expected = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    assert np.array_equal(compressed_frame(data).picture(), expected)


def test_each_frame_is_decoded_once_and_no_finer_than_needed(decodes):
    levels = Levels()
    for side in (65, 65, 65, 20, 20, 150, 150):
        frame = as_frame(compressed_frame(JPEG), levels)
        frame.crop(frame.bounds, (16, 12), grey=True)
        frame.crop(Box(9, 9, side, side), (32, 32), grey=True)
    full, quarter, eighth = (485, 643), (122, 161), (61, 81)
    assert decodes == [(*full, 3), quarter, quarter, quarter, full, full, full, eighth]


@pytest.mark.parametrize("backend", ["csk", "kcf", "hybrid"])
def test_a_track_that_looks_closer_now_and_then_seldom_decodes_twice(decodes, backend):
    (first, box), *rest = footage(60, (640, 480), (60, 60))
    tracker = create_tracker(backend)
    tracker.start(compressed_frame(packed(first)), box)
    for index, (image, _) in enumerate(rest):
        if index == 29:
            decodes.clear()
        tracker.update(compressed_frame(packed(image)))
    assert 30 <= len(decodes) <= 32  # it takes two frames decoded twice to see that the need recurs


@pytest.mark.parametrize(("backend", "rows"), [("csk", 120), ("hybrid", 240)])
def test_a_60_px_target_needs_no_full_picture_after_the_first(decodes, backend, rows):
    (first, box), *rest = footage(30, (640, 480), (60, 60))
    tracker = create_tracker(backend)
    tracker.start(compressed_frame(packed(first)), box)
    for image, truth in rest:
        assert tracker.update(compressed_frame(packed(image))).box.iou(truth) > 0.85
    assert max(shape[0] for shape in decodes[1:]) == rows


@pytest.mark.parametrize("size", [(16, 400), (400, 20)])
def test_a_thin_target_keeps_the_detail_across_it(size):
    (first, box), *rest = footage(40, (1280, 720), size, 2)
    tracker = create_tracker()
    tracker.start(compressed_frame(packed(first)), box)
    for image, truth in rest:
        estimate = tracker.update(compressed_frame(packed(image)))
        assert estimate.state == "tracking"
        assert estimate.box.iou(truth) > 0.6


def test_a_large_target_is_tracked_in_reduced_pictures(decodes):
    (first, box), *rest = footage(5, (1280, 960), (600, 600), speed=8)
    tracker, levels = create_tracker("csk", recover=False), Levels()
    tracker.start(as_frame(compressed_frame(packed(first)), levels), box)
    for image, truth in rest:
        frame = as_frame(compressed_frame(packed(image)), levels)
        assert tracker.update(frame).box.iou(truth) > 0.95
    assert [shape[:2] for shape in decodes[1:]] == [(120, 160)] * 4


def test_padded_and_progressive_jpegs_are_read():
    for data in (JPEG + bytes(999), packed(PICTURE, ".jpg", cv2.IMWRITE_JPEG_PROGRESSIVE, 1)):
        assert np.array_equal(compressed_frame(data).picture(), DECODED)


def test_a_photograph_is_turned_as_its_exif_data_say():
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    data = JPEG[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + JPEG[2:]
    assert np.array_equal(compressed_frame(data).picture(), np.rot90(DECODED, -1))


def test_the_format_names_the_channels():
    png, mosaic = packed(PICTURE, ".png"), np.tile(np.uint8([[200, 100], [100, 10]]), (4, 4))
    assert np.array_equal(compressed_frame(png, "rgb8; png compressed bgr8").picture(), PICTURE)
    swapped = compressed_frame(png, "rgb8; png compressed rgb8").picture()
    assert np.array_equal(swapped, PICTURE[..., ::-1])
    bayer = compressed_frame(packed(mosaic, ".png"), "bayer_rggb8; png compressed ")
    assert (bayer.picture() == (10, 100, 200)).all()


def test_a_16_bit_png_keeps_its_narrow_band():
    thermal = PICTURE[..., 0].astype(np.uint16) + 30000
    assert compressed_frame(packed(thermal, ".png")).picture().std() > 30


def claiming(data, marker, offset, size):
    start = data.index(marker) + offset
    return data[:start] + size + data[start + len(size) :]


@pytest.mark.parametrize(
    ("data", "format", "cause"),
    [
        (b"", "jpeg", "cannot decode"),
        (b"\0\0\0\1 not a picture", "png", "its format is 'png'"),
        (JPEG[:100], "", "header is damaged"),
        (JPEG[:-2000], "", "cut short"),
        (packed(PICTURE, ".png")[:-2000], "", "cannot decode"),
        (JPEG, "16UC1; compressedDepth png", "depth image"),
        (claiming(JPEG, b"\xff\xc0", 5, b"\x30\x00" * 2), "", "too large: 12288x12288"),
        (claiming(packed(PICTURE, ".png"), b"IHDR", 4, b"\0\0\x30\0" * 2), "", "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_is_named(data, format, cause):
    with pytest.raises(ValueError, match=cause):
        compressed_frame(data, format)


@given(st.integers(2, 700), st.integers(0, 255))
def test_damage_is_raised_before_the_first_crop_or_not_at_all(place, value):
    data, levels = bytearray(packed(PICTURE[:48, :64])), Levels()
    data[place] = value
    levels.details.append(Detail(8, False))
    try:
        frame = as_frame(compressed_frame(data), levels)
    except ValueError:
        return
    assert frame.crop(Box(0, 0, 8, 8), (8, 8)).shape == (8, 8, 3)


def test_a_mosaic_that_was_converted_before_compression_is_not_debayered():
    grey = PICTURE[..., 1].copy()
    grey[::2, ::2] //= 2  # as a mosaic, this would be a strong tint
    picture = compressed_frame(packed(grey), "bayer_rggb8; jpeg compressed mono8").picture()
    assert np.array_equal(picture, compressed_frame(packed(grey)).picture())
    assert not np.ptp(picture, axis=2).any()


@pytest.mark.parametrize(
    ("data", "format"),
    [
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"\xff\x0a", "jpegxl"),
        (claiming(JPEG, b"\xff\xc0", 4, b"\x0c"), "jpeg"),
        (claiming(JPEG, b"\xff\xc0", 1, b"\xc3"), "jpeg"),
    ],
    ids=["zstd", "JPEG XL", "12 bits", "lossless"],
)
def test_a_valid_picture_that_we_cannot_read_is_unsupported_and_not_corrupt(data, format):
    with pytest.raises(ValueError, match=r"^(?!.*corrupt).*unsupported"):
        compressed_frame(data, format)
