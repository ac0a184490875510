"""Where calibrations are stored."""

import json
from pathlib import Path
from typing import Any

SHIPPED = Path(__file__).with_name("calibrations.json")


def shipped_calibration(backend: str) -> dict[str, Any]:
    calibration: dict[str, Any] = json.loads(SHIPPED.read_text())[backend]
    return calibration
