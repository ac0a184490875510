import io
import subprocess
import tarfile
from pathlib import Path

import pytest

RELEASE = "6460f7a"  # 0.1.0


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the package of release 0.1.0."""
    command = ["git", "archive", RELEASE, "circulant_tracker_ros"]
    try:
        done = subprocess.run(
            command, cwd=Path(__file__).parents[2], capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"git does not have commit {RELEASE}, of release 0.1.0")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder
