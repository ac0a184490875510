"""Reading a bag's image topic, and writing bags."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ..arrays import Pixels
from .cdr import (
    COMPRESSED_IMAGE,
    IMAGE,
    IMAGE_TYPES,
    SECOND,
    image_type,
    parse_image,
    serialize_image,
    typestore,
)
from .folders import ROS1_SUFFIXES, STORAGE_SUFFIXES, files_in
from .outputs import new_output
from .packets import codec_of
from .salvage import Record, salvage, unpacked
from .shots import MAX_RATE

log = logging.getLogger(__name__)

_RATE_IMAGES = 60  # the first so many give the rate
_PICTORIAL = re.compile(r"(?i)(image|video)$|image_transport|^h26\d")  # in a type's name


@dataclass(frozen=True)
class ImageTopic:
    """One image topic of an open bag."""

    name: str
    type: str
    video: bool  # its messages are packets of H.264 or H.265
    count: int
    rate: float  # images a second, by the first stamps; 0 if unknown
    messages: Iterator[tuple[int, bytes]]  # when it was recorded, in nanoseconds, and its CDR bytes

    @property
    def compressed(self) -> bool:
        """Whether each message is a compressed picture by itself."""
        return self.type != IMAGE and not self.video


@contextmanager
def read_images(path: Path, topic: str | None = None) -> Iterator[ImageTopic]:
    """Open a bag folder, a bare .mcap or .db3, or a ROS 1 .bag. One image topic needs no name.

    A bag that is cut short, damaged or incomplete gives what can be read, and a logged warning.
    """
    typestore()  # refuses an old rosbags, whose errors would read as damage
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    with ExitStack() as stack:
        try:
            counts, read = _indexed(path, stack)
        except Exception:  # rosbags raises errors of many types on a damaged file
            counts, read = _salvaged(path)
        if path.is_dir():
            _check_files(path)
        name, kind = _choose(path, counts, topic)

        def messages(report: _Report) -> Generator[tuple[int, bytes], None, None]:
            for record in read(name, kind, report):
                yield record.time, _as_cdr(path, record)

        with closing(messages(lambda _: None)) as first:
            video, rate = _survey(islice(first, _RATE_IMAGES), kind)
        whole = stack.enter_context(closing(messages(log.warning)))
        yield ImageTopic(name, kind, video, counts[name, kind], rate, whole)


_Report = Callable[[str], None]
# Messages counted by topic and type, and a function that reads those of one topic and type.
_Contents = tuple[Counter[tuple[str, str]], Callable[[str, str, _Report], Iterator[Record]]]


def _indexed(path: Path, stack: ExitStack) -> _Contents:
    reader = rosbag1.Reader(path) if _is_ros1(path) else rosbag2.Reader(path)
    stack.enter_context(reader)
    counts: Counter[tuple[str, str]] = Counter()
    for connection in reader.connections:
        counts[connection.topic, connection.msgtype] += connection.msgcount

    def read(topic: str, kind: str, report: _Report) -> Iterator[Record]:
        wanted = [x for x in reader.connections if (x.topic, x.msgtype) == (topic, kind)]
        count, last, whole = 0, -1, False
        with suppress(Exception):  # as above
            for _, last, data in reader.messages(wanted):
                yield Record(topic, kind, last, data)
                count += 1
            whole = True
        for record in () if whole else salvage(path, lambda _: None):
            if (record.topic, record.type) == (topic, kind) and record.time > last:
                yield record
                count += 1
        if not whole or count < counts[topic, kind]:
            stated = counts[topic, kind]
            report(f"{path} is cut short or damaged: {count} of its {stated} images were read")

    return counts, read


def _salvaged(path: Path) -> _Contents:
    faults: list[str] = []
    counts = Counter((record.topic, record.type) for record in salvage(path, faults.append))
    if not counts:
        unsupported = next((fault for fault in faults if "unsupported" in fault), None)
        raise ValueError(
            unsupported or f"{path} is not a bag, or is too damaged to hold one whole message"
        )
    for fault in dict.fromkeys(faults):
        log.warning("%s; reading the messages that are whole", fault)

    def read(topic: str, kind: str, report: _Report) -> Iterator[Record]:
        return (x for x in salvage(path, lambda _: None) if (x.topic, x.type) == (topic, kind))

    return counts, read


def _check_files(folder: Path) -> None:
    """Warn of a split bag's missing parts, which its metadata or its files' numbers give away."""

    def numbers(text: str) -> set[int]:
        return {int(each) for each in re.findall(r"_(\d{1,5})\.(?:mcap|db3)", text)}

    there = numbers(" ".join(file.name for file in files_in(folder, STORAGE_SUFFIXES)))
    metadata = folder / "metadata.yaml"
    listed = numbers(metadata.read_text(errors="replace")) if metadata.is_file() else set()
    expected = listed or set(range(min(there, default=0), max(there, default=0)))
    if missing := sorted(expected - there):
        parts = ", ".join(f"_{number}" for number in missing[:10])
        log.warning("%s has a gap: its file %s is missing; reading the rest", folder, parts)


def _choose(path: Path, counts: Counter[tuple[str, str]], topic: str | None) -> tuple[str, str]:
    named = [key for key in +counts if not topic or key[0].lstrip("/") == topic.lstrip("/")]
    # ROS 1's types for video have other fields.
    kinds = (IMAGE, COMPRESSED_IMAGE) if _is_ros1(path) else IMAGE_TYPES
    found = [key for key in named if key[1] in kinds]
    if len(found) == 1:
        return found[0]
    if found:
        problem, listed = "has several image topics; choose one with --topic", found
    elif foreign := [key for key in named if _PICTORIAL.search(key[1])]:
        known = ", ".join(kind.replace("/msg", "") for kind in kinds)
        problem, listed = f"has images only of an unsupported type (known are {known})", foreign
    else:
        problem, listed = f"has no images{f' on {topic}' if topic else ''}; it has", list(counts)
    lines = [f"\n  {name}  {kind}, {counts[name, kind]} messages" for name, kind in sorted(listed)]
    raise ValueError(f"{path} {problem}:{''.join(lines) or ' no topics'}")


def _survey(messages: Iterator[tuple[int, bytes]], kind: str) -> tuple[bool, float]:
    """Whether these are video, and their rate. A bag's own duration may be wrong, or another's."""
    video, stamps, times = False, [], []
    for recorded, data in messages:
        times.append(recorded)
        with suppress(ValueError):
            stamps.append((message := parse_image(data, kind)).stamp)
            video |= codec_of(message) is not None
    if video and len(times) == _RATE_IMAGES:  # reordered frames leave holes among the last stamps
        stamps = sorted(stamps)[: _RATE_IMAGES * 3 // 4]
    return video, _rate(stamps) or _rate(times)


def _rate(times: list[int]) -> float:
    steps = np.diff(sorted(times))
    if not (steps > 0).any():
        return 0.0
    usual = steps[steps <= 4 * np.percentile(steps, 75)]  # a pause is no part of the rate
    return float(SECOND / usual.mean()) if usual.mean() > SECOND / MAX_RATE else 0.0


def _as_cdr(path: Path, record: Record) -> bytes:
    # Empty if it is damaged: the reader skips it like any other bad image.
    with suppress(SerdeError, ValueError):
        if _is_ros1(path):
            return bytes(typestore().ros1_to_cdr(record.data, record.type))
        return unpacked(record.data)
    return b""


def _is_ros1(path: Path) -> bool:
    return path.name.lower().endswith(ROS1_SUFFIXES) and path.is_file()


class BagWriter:
    """Adds messages to a bag. Each topic is declared by its first message."""

    def __init__(self, writer: rosbag2.Writer, types: Typestore) -> None:
        self._writer = writer
        self._types = types
        self._connections: dict[str, Connection] = {}

    def declare(self, topic: str, message_type: str) -> None:
        """List a topic in the bag, even if it stays empty."""
        if topic not in self._connections:
            add = self._writer.add_connection
            self._connections[topic] = add(topic, message_type, typestore=self._types)

    def write(self, topic: str, message_type: str, time: int, serialized: bytes) -> None:
        """Add a message's CDR bytes, recorded at `time` nanoseconds."""
        self.declare(topic, message_type)
        self._writer.write(self._connections[topic], time, serialized)

    def write_image(self, topic: str, pixels: Pixels, stamp: int, compressed: bool = False) -> None:
        """Add BGR or grey pixels, as an Image or as a CompressedImage."""
        serialized = serialize_image(pixels, stamp, compressed=compressed)
        self.write(topic, image_type(compressed), stamp, serialized)


@contextmanager
def write_bag(
    path: Path | str, definitions: Mapping[str, str] | None = None
) -> Iterator[BagWriter]:
    """Write a new bag folder, which opens on Humble and later.

    `definitions` has the .msg text of each type that is not among ROS's common ones, by its name,
    such as `vision_msgs/msg/Point2D`.
    """
    types = get_typestore(Stores.ROS2_HUMBLE)
    for name, text in (definitions or {}).items():
        types.register(get_types_from_msg(text, name))
    # rosbags puts the path into an SQLite URI unescaped, where these would name another file.
    if set(str(path)) & set("?#%"):
        raise ValueError(f"{path}: a bag's path cannot hold ?, # or %")
    # Humble has no MCAP plugin by default, and cannot parse the QoS lists of version 9.
    with new_output(path) as draft, rosbag2.Writer(draft, version=8) as writer:
        yield BagWriter(writer, types)
