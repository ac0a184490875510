import signal
import subprocess
import time
from pathlib import Path

import pytest

from circulant_tracker_ros.media.bags import write_bag
from circulant_tracker_ros.media.cdr import SECOND
from circulant_tracker_ros.media.synthetic import footage


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())  # a zombie's is empty
    except OSError:
        return False


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_replay_leaves_no_node_and_nothing_under_the_final_names(ros, tmp_path, how):
    image, box = next(footage(1, (160, 120), (30, 30)))
    with write_bag(tmp_path / "bag") as bag:
        for minute in range(5):
            bag.write_image("/camera", image, (1 + 60 * minute) * SECOND)
    out = tmp_path / "out"
    command = ["circulant-tracker", "replay", tmp_path / "bag", "--box", str(box), "--rate", "1"]
    with subprocess.Popen([*command, "--out", out / "a", "--video", out / "a.mp4"]) as process:
        while process.poll() is None and not list(out.glob("*/a.mp4")):
            time.sleep(0.05)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(how)
    assert children
    assert not list(out.glob("a*"))
    if how == signal.SIGTERM:
        assert (process.returncode, list(out.iterdir())) == (130, [])
    deadline = time.monotonic() + 30
    while any(map(is_running, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
