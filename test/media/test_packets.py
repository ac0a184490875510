"""H.264 and H.265 in messages and in bags."""

import sys
import tracemalloc

import numpy as np
import pytest

pytest.importorskip("av", reason="needs PyAV: apt install python3-av")

import av
from videos import DEFINITIONS, encode, error, wire

from circulant_tracker_ros import Box
from circulant_tracker_ros.media.bags import write_bag
from circulant_tracker_ros.media.cdr import (
    COMPRESSED_IMAGE,
    COMPRESSED_VIDEO,
    FFMPEG_PACKET,
    SECOND,
    parse_image,
)
from circulant_tracker_ros.media.packets import PacketDecoder, codec_of
from circulant_tracker_ros.media.pyav import VideoFrame
from circulant_tracker_ros.media.sources import open_source
from circulant_tracker_ros.media.synthetic import footage

PICTURES = [image for image, _ in footage(30, (160, 120), (30, 30))]
STEP = SECOND // 20
CLOSE = 6  # grey levels, after compression
B_FRAMES = "bframes=2:b-adapt=0:open-gop=0"


def bag_of(path, packets, format="h264", kind=COMPRESSED_IMAGE):
    with write_bag(path, DEFINITIONS) as bag:
        for order, (number, packet) in enumerate(packets):
            bag.write("/video", kind, order, wire(kind, packet, format, SECOND + number * STEP))
    return path


def read(path):
    """The numbers of the pictures, by their stamps, each checked against what was encoded."""
    with open_source(path) as source:
        shots = list(source)
    numbers = [(shot.stamp - SECOND) // STEP for shot in shots]
    assert max(error(x.frame, PICTURES[n]) for x, n in zip(shots, numbers, strict=True)) < CLOSE
    return numbers, source


@pytest.mark.parametrize("tuning", ["bframes=0", B_FRAMES])
@pytest.mark.parametrize(
    ("kind", "codec", "format"),
    [
        (COMPRESSED_IMAGE, "h264", "h264"),
        (COMPRESSED_IMAGE, "h265", "H.265"),
        (COMPRESSED_VIDEO, "h264", "h264"),
        (COMPRESSED_VIDEO, "h265", "h265"),
        (FFMPEG_PACKET, "h264", "libx264"),
        (FFMPEG_PACKET, "h265", "hevc;yuv420p;bgr8;bgr8"),
    ],
)
def test_a_bag_gives_every_picture_under_its_own_stamp(
    tmp_path, kind, codec, format, tuning, caplog
):
    numbers, source = read(bag_of(tmp_path / "bag", encode(PICTURES, codec, tuning), format, kind))
    assert numbers == list(range(30))
    assert source.rate == pytest.approx(20)
    assert not caplog.text


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_bag_that_begins_between_key_frames_starts_at_the_next(tmp_path, codec, caplog):
    numbers, source = read(bag_of(tmp_path / "bag", encode(PICTURES, codec)[4:], codec))
    assert (numbers, source.skipped) == (list(range(10, 30)), 0)
    assert "begins after 6 packets" in caplog.text


@pytest.mark.parametrize("tuning", ["bframes=0", "bframes=0:cqm=jvt", "bframes=0:interlaced=1"])
@pytest.mark.parametrize(("missing", "resumed"), [(4, 10), (9, 10), (10, 20)])
def test_h264_itself_gives_a_missing_packet_away(tmp_path, tuning, missing, resumed):
    packets = encode(PICTURES, tuning=tuning)
    del packets[missing]
    numbers, source = read(bag_of(tmp_path / "bag", packets))
    assert numbers == [*range(missing), *range(resumed, 30)]
    assert source.skipped == resumed - missing - 1


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_after_a_gap_it_starts_at_the_next_key_frame(codec):
    decoder, shown = PacketDecoder(), []
    for number, packet in encode(PICTURES, codec):
        message = parse_image(wire(COMPRESSED_IMAGE, packet, codec, number), COMPRESSED_IMAGE)
        if number == 13:
            assert decoder.restart()
        else:
            shown += [image.stamp for image in decoder.decode(message, codec_of(message))]
    assert shown == [*range(13), *range(20, 30)]
    assert decoder.lost == 6


@pytest.mark.parametrize("keep", [0, 5, 0.5])
def test_a_damaged_packet_costs_only_the_frames_up_to_the_next_key_frame(tmp_path, keep, caplog):
    packets = encode(PICTURES)
    data = packets[14][1]
    packets[14] = 14, data[: keep if keep != 0.5 else len(data) // 2]
    numbers, source = read(bag_of(tmp_path / "bag", packets))
    assert (numbers, source.skipped) == ([*range(14), *range(20, 30)], 6)
    assert "skipped frame 14: the h264" in caplog.text


def test_reordered_frames_do_not_lower_the_rate(tmp_path):
    with open_source(
        bag_of(tmp_path / "bag", encode(PICTURES * 3, "h264", B_FRAMES, key_every=99))
    ) as source:
        assert source.rate == pytest.approx(20)


def test_parameter_sets_that_come_once_and_alone_outlast_a_gap(tmp_path):
    packets = encode(PICTURES)
    parameters = packets[0][1][: packets[0][1].index(b"\0\0\1\x06")]
    bare = [(n, data[max(data.find(b"\0\0\1\x65"), 0) :]) for n, data in packets if n != 5]
    numbers, source = read(bag_of(tmp_path / "bag", [(0, parameters), *bare]))
    assert (numbers, source.skipped) == ([*range(5), *range(10, 30)], 4)


def test_a_stream_that_refreshes_gradually_recovers_without_a_key_frame(tmp_path):
    packets = encode(PICTURES, tuning="bframes=0:intra-refresh=1:ref=1", key_every=6)
    del packets[4]
    numbers, _ = read(bag_of(tmp_path / "bag", packets))
    assert numbers[:4] == [0, 1, 2, 3]
    assert numbers[-5:] == [25, 26, 27, 28, 29]


def test_the_size_and_the_codec_may_change():
    decoder, sizes = PacketDecoder(), []
    small = [np.ascontiguousarray(picture[:64, :96]) for picture in PICTURES[:3]]
    for codec, pictures in ("h264", PICTURES[:3]), ("h264", small), ("h265", PICTURES[:3]):
        for number, packet in encode(pictures, codec):
            message = parse_image(wire(COMPRESSED_IMAGE, packet, codec, number), COMPRESSED_IMAGE)
            sizes += [image.frame().width for image in decoder.decode(message, codec_of(message))]
    assert sizes == [160] * 3 + [96] * 3 + [160] * 3


@pytest.mark.parametrize("pixels", ["yuvj420p", "yuv422p", "yuv444p", "yuv420p10le"])
def test_other_pixel_formats_give_the_same_picture(tmp_path, pixels):
    assert read(bag_of(tmp_path / "bag", encode(PICTURES[:3], pixels=pixels)))[0] == [0, 1, 2]


@pytest.mark.skipif(not hasattr(av.VideoFrame, "colorspace"), reason="this PyAV does not tell it")
def test_bt709_red_is_red():
    planes = np.repeat(np.uint8([63, 102, 240]), [256, 64, 64]).reshape(24, 16)
    picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    picture.colorspace = 1
    assert error(VideoFrame(picture), np.array([0, 0, 255])) < 1


def test_a_crop_converts_only_its_own_pixels():
    picture = av.VideoFrame(3840, 2160, "yuv420p")
    tracemalloc.start()
    VideoFrame(picture).crop(Box(900, 900, 100, 100), (64, 64))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


def test_a_still_picture_has_the_same_content_in_packets_that_differ():
    decoder, images = PacketDecoder(), []
    for _, packet in encode([np.full((64, 64, 3), 90, np.uint8)] * 4):
        images += decoder.decode(
            parse_image(wire(COMPRESSED_IMAGE, packet, "", 0), COMPRESSED_IMAGE), "h264"
        )
    assert len({image.fields.data.tobytes() for image in images}) == 4
    assert len({image.content.tobytes() for image in images}) == 1


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_picture_past_the_limit_is_refused_before_it_is_decoded(tmp_path, monkeypatch, codec):
    monkeypatch.setattr("circulant_tracker_ros.media.packets.MAX_PIXELS", 10_000)
    with pytest.raises(ValueError, match="larger than 10,000 pixels"):
        read(bag_of(tmp_path / "bag", encode(PICTURES[:3], codec), codec))


def test_what_cannot_be_decoded_is_named(tmp_path, monkeypatch, caplog):
    packets = encode(PICTURES[:9])
    with pytest.raises(ValueError, match="it has no key frame"):
        read(bag_of(tmp_path / "late", packets[1:]))
    with pytest.raises(ValueError, match="Annex B form, and other forms are unsupported"):
        read(bag_of(tmp_path / "lengths", [(0, b"\0\0\0\2\x65\x88")]))
    with open_source(bag_of(tmp_path / "av1", packets, "av1", COMPRESSED_VIDEO)) as source:
        assert not list(source)
    assert "the format 'av1' is unsupported" in caplog.text
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ValueError, match="apt install python3-av"):
        read(bag_of(tmp_path / "good", packets))
