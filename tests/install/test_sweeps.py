"""Real sweeps with no inventory, on an embedded lab that the newest Ansible starts and provisions."""

from dataclasses import replace
from pathlib import Path

import pytest
from installs import LAB

MATRIX = "repetitions: 1\nmatrix: {pps: 5k, duration: 0.5s}\n"
# Ansible prints these before any playbook can act.
UNAVOIDABLE = ("No inventory was parsed", "provided hosts list is empty")


def without_warnings(run):
    warnings = [line for line in run.succeeded().output.splitlines() if "WARNING" in line.upper()]
    assert not [line for line in warnings if not any(text in line for text in UNAVOIDABLE)], run.output
    return run


@pytest.fixture(scope="module", autouse=True)
def no_lab_remains(git_newest):
    yield
    without_warnings(git_newest.play("lab_down"))
    assert not Path("/var/lib/suribench-labs", LAB).exists()


@pytest.mark.parametrize("install", ["git_newest", "tarball_oldest"], indirect=True)
def test_a_sweep_measures_and_reports_in_the_current_folder(install, tmp_path):
    (tmp_path / "tiny.yml").write_text(MATRIX)
    run = without_warnings(install.play("sweep", "-e", "matrix=tiny.yml sweep_lost_time_tolerance=1", cwd=tmp_path))

    [report] = tmp_path.glob("results/*/report.html")
    [trial] = replace(run, results=report.parent).valid()
    assert trial["decoded"] == trial["sent"] > 2000
    assert "TASK [" not in run.output
    assert not (install.collection / "results").exists()
    without_warnings(install.play("check"))
