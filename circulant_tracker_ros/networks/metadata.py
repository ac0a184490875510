"""The texts that an ONNX file keeps by name, read and written without the `onnx` package.

The file is a protobuf message: a run of fields, each a number and a value. Only its top level is
taken apart, so the network is copied byte for byte.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

_GRAPH, _METADATA = 7, 14  # fields of ModelProto
_KEY, _VALUE = 1, 2  # of StringStringEntryProto
_VARINT, _SIZED = 0, 2  # wire types
_FIXED_BYTES = {1: 8, 5: 4}


class _Field(NamedTuple):
    number: int
    content: bytes  # empty unless it is a text or a message
    whole: bytes


def read_metadata(model: bytes, key: str) -> bytes | None:
    """The text under this key, if any. A ValueError says how the model is damaged."""
    entries = dict(_entry(field) for field in _model_fields(model) if field.number == _METADATA)
    return entries.get(key.encode())


def with_metadata(model: bytes, key: str, text: bytes) -> bytes:
    """The model with this text under the key, in place of any earlier one."""
    name = key.encode()
    kept = (f.whole for f in _model_fields(model) if f.number != _METADATA or _entry(f)[0] != name)
    return b"".join(kept) + _sized(_METADATA, _sized(_KEY, name) + _sized(_VALUE, text))


def _model_fields(model: bytes) -> list[_Field]:
    fields = list(_fields(model))
    if not any(field.number == _GRAPH and field.content for field in fields):
        raise ValueError("it is not an ONNX model")
    return fields


def _entry(field: _Field) -> tuple[bytes, bytes]:
    parts = {part.number: part.content for part in _fields(field.content)}
    return parts.get(_KEY, b""), parts.get(_VALUE, b"")


def _fields(message: bytes) -> Iterator[_Field]:
    end = 0
    while end < len(message):
        start = end
        tag, end = _read_varint(message, start)
        number, wire_type = divmod(tag, 8)
        length = 0
        if wire_type == _SIZED:
            length, end = _read_varint(message, end)
            end += length
        elif wire_type == _VARINT:
            _, end = _read_varint(message, end)
        elif wire_type in _FIXED_BYTES:
            end += _FIXED_BYTES[wire_type]
        else:
            raise ValueError("it is damaged, or not an ONNX model")
        if end > len(message):
            raise ValueError("it is cut short or damaged")
        yield _Field(number, message[end - length : end], message[start:end])


def _read_varint(message: bytes, start: int) -> tuple[int, int]:
    """A number of up to 64 bits, seven to a byte, and the place after it."""
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("it is cut short or damaged")


def _sized(number: int, content: bytes) -> bytes:
    return _varint(8 * number + _SIZED) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
