import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circulant_tracker_ros.media.cdr import image_type, parse_image, serialize_image
from circulant_tracker_ros.media.synthetic import texture

PICTURE = texture(12, 10)


@pytest.mark.parametrize("order", "<>")
def test_reads_the_wire_format_in_place(order):
    data = bytes([0, order == "<", 0, 0]) + struct.pack(
        order + "iII4sIII6sBxII", 7, 9, 4, b"cam", 2, 3, 6, b"mono8", 0, 3, 6
    )
    data += bytes(range(6))
    message = parse_image(data)
    assert (message.stamp, message.frame_id) == (7_000_000_009, "cam")
    assert message.values().tolist() == [[0, 1, 2], [3, 4, 5]]
    assert order == ">" or np.shares_memory(message.values(), np.frombuffer(data, np.uint8))


@given(st.integers(0, 2**31 * 10**9 - 1), st.text("abc/é", max_size=9), st.booleans())
def test_round_trip(stamp, frame_id, compressed):
    message = parse_image(
        serialize_image(PICTURE, stamp, frame_id, compressed), image_type(compressed)
    )
    assert (message.stamp, message.frame_id) == (stamp, frame_id)
    error = np.abs(message.frame().picture().astype(int) - PICTURE).mean()
    assert error <= (8 if compressed else 0)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_message_cut_anywhere_is_refused(compressed):
    data = serialize_image(PICTURE, 1, compressed=compressed)
    for length in range(len(data)):
        with pytest.raises(ValueError, match="damaged"):
            parse_image(data[:length], image_type(compressed))
