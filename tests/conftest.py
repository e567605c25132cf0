import os
import subprocess
from pathlib import Path

import pytest

SHARED_DATA = Path(os.environ.get("REFERENCE_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


@pytest.fixture(scope="session")
def shared_data(tmp_path_factory):
    """Unpack a reference archive once and return its folder: shared_data("captures") / "web.pcap"."""
    root = tmp_path_factory.mktemp("shared")

    def unpack(name):
        archive = SHARED_DATA / f"{name}.tar.gz"
        if not archive.exists():
            pytest.skip(f"the reference data {archive.name} is not in {SHARED_DATA}")
        if not (root / name).exists():
            subprocess.run(["tar", "-xf", archive, "-C", root], check=True)
        return root / name

    return unpack
