"""The real pictures that synthesis starts from: photographs, and cut-outs with transparency."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from ...arrays import Pixels
from ...evaluation.sequences import Sequence
from ..photos import photo_shots
from ..thinning import thinned

PHOTO_SIDE = 320
CUTOUT_SIDE = 64
MOST_SOURCES = 400  # of backgrounds: files, and sequences. A background takes 4 MB
FRAMES_A_VIDEO = 2
APART = 60  # frames, in annotated footage
PICTURES = (".jpg", ".jpeg", ".png")
VIDEOS = (".mp4", ".mkv", ".avi", ".mov")


class Material(NamedTuple):
    photos: Tensor  # 8-bit, count x 3 x PHOTO_SIDE x PHOTO_SIDE
    cutouts: Tensor  # 8-bit, count x 4 x CUTOUT_SIDE x CUTOUT_SIDE, each stretched to fill that


class Sources(NamedTuple):
    pictures: tuple[Path, ...] = ()  # folders of photographs and videos
    cutouts: tuple[Path, ...] = ()  # folders of PNG files with transparency
    masked: tuple[Path, ...] = ()  # photographs with a mask beside each


def read_material(sources: Sources, footage: Iterable[Sequence] = ()) -> Material:
    """The footage gives a few frames of each sequence."""
    for folder in sources.pictures:
        if not any(_files([folder], PICTURES + VIDEOS)):
            raise ValueError(f"there are no pictures or videos in {folder}")
    paths = thinned([*_files(sources.pictures, PICTURES + VIDEOS), *sources.masked], MOST_SOURCES)
    frames = (
        islice(each.frames(), 0, FRAMES_A_VIDEO * APART, APART)
        for each in thinned(list(footage), MOST_SOURCES)
    )
    found = [
        cv2.resize(picture, (PHOTO_SIDE, PHOTO_SIDE), interpolation=cv2.INTER_AREA)
        for picture in chain(*map(_pictures, paths), *frames)
    ]
    if not found:
        raise ValueError("there are no pictures to take the backgrounds from")
    pictures = chain(
        (
            cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
            for path in _files(sources.cutouts, (".png",))
        ),
        (np.dstack((s.pixels, s.mask)) for path in sources.masked for s in photo_shots(path)),
    )
    shapes = [shape for shape in map(_cutout, pictures) if shape is not None]
    # A plain square is a cut-out too, so there is always one.
    shapes.append(np.full((CUTOUT_SIDE, CUTOUT_SIDE, 4), 255, np.uint8))
    return Material(_stacked(found), _stacked(shapes))


def _stacked(pictures: list[Pixels]) -> Tensor:
    return torch.as_tensor(np.stack(pictures)).permute(0, 3, 1, 2).contiguous()


def _files(folders: Iterable[Path], suffixes: tuple[str, ...]) -> Iterator[Path]:
    for folder in folders:
        yield from sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in suffixes)


def _pictures(path: Path) -> Iterator[Pixels]:
    if path.suffix.lower() in PICTURES:
        picture = cv2.imread(str(path))
        if picture is None:
            raise ValueError(f"{path} is not a picture that OpenCV reads")
        yield picture
        return
    video = cv2.VideoCapture(str(path))
    length = int(video.get(cv2.CAP_PROP_FRAME_COUNT))
    for index in range(FRAMES_A_VIDEO):
        video.set(cv2.CAP_PROP_POS_FRAMES, index * length // FRAMES_A_VIDEO)
        read, frame = video.read()
        if read:
            yield frame
    video.release()


def _cutout(picture: Pixels | None) -> Pixels | None:
    """The opaque part of a picture, unless it has no transparency or is a mere line drawing."""
    if picture is None or picture.shape[2:] != (4,) or picture.dtype != np.uint8:
        return None
    x, y, width, height = cv2.boundingRect((picture[..., 3] > 127).astype(np.uint8))
    if min(width, height) < CUTOUT_SIDE / 2:
        return None
    part = picture[y : y + height, x : x + width]
    small = cv2.resize(part, (CUTOUT_SIDE, CUTOUT_SIDE), interpolation=cv2.INTER_AREA)
    return small if small[..., 3].mean() > 0.3 * 255 else None
