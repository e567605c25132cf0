import os
import shlex
import sys
from pathlib import Path

import pytest
from installs import Install, make_venv, run
from labs import ROOT

OLDEST_BIN = Path(sys.executable).parent
# This installs the last commit, without what is uncommitted.
GIT_URL = f"git+file://{ROOT}"


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    run(OLDEST_BIN / "ansible-galaxy", "collection", "build", "--output-path", folder, cwd=ROOT).succeeded()
    return next(folder.glob("*.tar.gz"))


@pytest.fixture(scope="session")
def tarball_oldest(tarball, tmp_path_factory):
    return Install.of(tarball, OLDEST_BIN, tmp_path_factory.mktemp("tarball-oldest"))


@pytest.fixture(scope="session")
def git_oldest(tmp_path_factory):
    return Install.of(GIT_URL, OLDEST_BIN, tmp_path_factory.mktemp("git-oldest"))


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """The newest Ansible in a Python that has nothing else, and what a sweep says to that."""
    venv, requirements = tmp_path_factory.mktemp("newest") / "venv", Path(__file__).with_name("requirements.txt")
    bin = make_venv(os.environ["NEWEST_PYTHON"], venv, "--requirement", requirements)
    install = Install.of(GIT_URL, bin, tmp_path_factory.mktemp("git-newest"))
    return install, install.play("sweep")


@pytest.fixture(scope="session")
def git_newest(first_run):
    install, refusal = first_run
    advice = shlex.split(refusal.error.partition("Run: ")[2])
    run(*advice, "--no-compile", "--constraint", ROOT / "requirements.txt", cwd=install.home).succeeded()
    return install


@pytest.fixture(scope="session")
def tarball_newest(tarball, git_newest, tmp_path_factory):
    return Install.of(tarball, git_newest.bin, tmp_path_factory.mktemp("tarball-newest"))


@pytest.fixture
def install(request):
    """The fixture that the test's parameter names."""
    return request.getfixturevalue(request.param)
