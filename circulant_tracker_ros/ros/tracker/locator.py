"""Where the target and the obstacles are, from `camera_info` and `depth`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from sensor_msgs.msg import CameraInfo, Image

from ...arrays import Array
from ...box import Box
from ...guidance.lens import Lens, Ray, check_centre
from ...guidance.obstacles import Scanner
from ...guidance.ranging import depth_by_height, depth_in
from ...media.cdr import COMPRESSED_IMAGE, ImageMessage, base_topic, parse_image
from ...media.frame import Frame
from ..wiring import Complaint
from .depths import Depths
from .inlet import Inlets


class Place(NamedTuple):
    ray: Ray
    feet: Ray  # to the middle of the box's bottom
    depth: float | None  # metres along the optical axis
    from_height: bool


class TargetLocator:
    """`options` gives the node's parameters as they are now."""

    def __init__(
        self, inlets: Inlets, image_topic: str, options: Callable[[], Mapping[str, Any]]
    ) -> None:
        self._options = options
        self._named_rectified = "rect" in base_topic(image_topic).split("/")[-1]
        self._info: Any = None
        self._depths, self.expects_depth = Depths(), inlets.is_named("depth")
        # Each is made anew only when the calibration or the size changes.
        self._lens, self._scanner = lru_cache(1)(Lens), lru_cache(1)(Scanner)
        self._no_bearing, self._no_depth = Complaint("no bearing"), Complaint("no range from depth")
        inlets.add(CameraInfo, "camera_info", self._on_info, latched=True, needed_for="bearing")
        compressed = [(ending, COMPRESSED_IMAGE) for ending in ("", "/compressedDepth")]
        self._depth_inlet = inlets.add(
            Image, "depth", self._on_depth, raw=True, others=compressed, needed_for="depth"
        )

    def _on_depth(self, serialized: bytes) -> None:
        self.expects_depth = True  # even if this is refused
        self._depths.add(parse_image(serialized, self._depth_inlet.form.type))

    def _on_info(self, info: Any) -> None:
        self._info = info

    def locate(self, image: ImageMessage, frame: Frame, box: Box) -> Place | None:
        """None without a calibration."""
        height = self._options()["target_height"]
        if self._info is None:
            if self._depths or height:
                self._no_bearing("a range needs camera_info too, and none has come")
            return None
        size = frame.width, frame.height
        try:
            lens = self._current_lens()
            ray, feet = lens.rays([box.center, (box.center[0], box.y + box.height)], size)
        except ValueError as error:
            self._no_bearing(error)
            return None
        depth = None
        try:
            depth = self._measured(image, frame, box) if self._depths else None
        except ValueError as error:
            self._no_depth(error)
        if depth is None and height:
            return Place(ray, feet, depth_by_height(height, lens, box, size), from_height=True)
        return Place(ray, feet, depth, from_height=False)

    def obstacles(self, image: ImageMessage, frame: Frame) -> Array | None:
        """None without depth that fits, of which `locate` complains."""
        if self._info is None or not self._depths:
            return None
        try:
            depth = self._depths.of(image, frame, self._options()["depth_frame"])
            scanner = self._scanner(self._current_lens(), depth.values.shape[::-1])
        except ValueError:
            return None
        return scanner.scan(depth.values, depth.metres_per_unit)

    def forget_floor(self) -> None:
        self._scanner.cache_clear()

    def _current_lens(self) -> Lens:
        info, roi, choice = self._info, self._info.roi, self._options()["lens"]
        view = Box(0, 0, info.width, info.height)
        if roi.width and roi.height:
            view = Box(roi.x_offset, roi.y_offset, roi.width, roi.height)
        binning = info.binning_x, info.binning_y
        if choice == "rectified" or (choice == "auto" and self._named_rectified):
            matrix = tuple(info.p.reshape(3, 4)[:, :3].flat)
            lens = self._lens(matrix, view, binning=binning)
        else:
            matrix = tuple(info.k)
            lens = self._lens(matrix, view, info.distortion_model, tuple(info.d), binning)
        check_centre(matrix, info.width, info.height)
        return lens

    def _measured(self, image: ImageMessage, frame: Frame, box: Box) -> float | None:
        depth = self._depths.of(image, frame, self._options()["depth_frame"])
        height, width = depth.values.shape
        box = box.stretched(width / frame.width, height / frame.height)
        return depth_in(depth.metres_per_unit, depth.values, box)
