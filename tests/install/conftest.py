import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from installs import Install, make_venv, run
from labs import ROOT, Run

OLDEST_BIN = Path(sys.executable).parent
# This installs the last commit, without what is uncommitted.
GIT_URL = f"git+file://{ROOT}"
NEWEST = ROOT / ".venv/newest"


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
def first_run():
    """The newest Ansible in a Python that has nothing else, and what a sweep says to that. Its advice is then taken.

    The install is kept until the commit or the requirements change, since CI runs these tests in two parts.
    """
    python, requirements = os.environ["NEWEST_PYTHON"], Path(__file__).with_name("requirements.txt")
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).succeeded().output
    made_of = [python, commit, requirements.read_text(), (ROOT / "requirements.txt").read_text()]
    note = NEWEST / "first-run.json"
    if not note.exists() or json.loads(note.read_text())["made_of"] != made_of:
        shutil.rmtree(NEWEST, ignore_errors=True)
        (NEWEST / "home").mkdir(parents=True)
        bin = make_venv(python, NEWEST / "venv", "--requirement", requirements)
        refusal = Install.of(GIT_URL, bin, NEWEST / "home").play("sweep")
        advice = shlex.split(refusal.error.partition("Run: ")[2])
        run(*advice, "--no-compile", "--constraint", ROOT / "requirements.txt", cwd=NEWEST).succeeded()
        note.write_text(json.dumps({"made_of": made_of, "refusal": [refusal.status, refusal.output]}))
    return Install(NEWEST / "venv/bin", NEWEST / "home"), Run(*json.loads(note.read_text())["refusal"])


@pytest.fixture(scope="session")
def git_newest(first_run):
    return first_run[0]


@pytest.fixture(scope="session")
def tarball_newest(tarball, git_newest, tmp_path_factory):
    return Install.of(tarball, git_newest.bin, tmp_path_factory.mktemp("tarball-newest"))


@pytest.fixture
def install(request):
    """The fixture that the test's parameter names."""
    return request.getfixturevalue(request.param)
