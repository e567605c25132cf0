import fcntl
import os
import subprocess
from pathlib import Path

import hypothesis
import pytest

SHARED_DATA = Path(os.environ.get("REFERENCE_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")

# Beside a lab the tests share the cores, so the time that an example takes says nothing.
hypothesis.settings.register_profile("untimed", deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow])
hypothesis.settings.load_profile("untimed")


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


def pytest_collection_modifyitems(items):
    """This order only saves time. Other work ends before the trials begin, and no lab is set up twice."""
    items.sort(key=lambda item: ("is_last" in item.fixturenames, not item.get_closest_marker("shares_machine")))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A test that measures waits for the end of the work that tests/overlap runs beside the lab."""
    if "SIDE_WORK" in os.environ and not item.get_closest_marker("shares_machine"):
        with Path(os.environ["SIDE_WORK"]).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)


@pytest.fixture
def is_last(request):
    """For a test that undoes the lab's set-up, and has to redo it unless it is the last."""
    return request.node is request.session.items[-1]
