"""A machine that stays busy ends a run, and apt's daily job waits for one."""

import contextlib
import subprocess

import pytest
from labs import Run, wait_for

MATRIX = "repetitions: 1\nmatrix: {capture_threads: 1, pps: 8k, duration: 2}"
APT_JOB = """
mkdir -p /run/systemd/system/apt-daily.service.d && cd /run/systemd/system/apt-daily.service.d
printf '[Service]\\nExecStartPre=\\nExecStart=\\nExecStart=/bin/touch /run/apt-ran\\n' >test.conf
systemctl daemon-reload
"""
APT_RUNS = "rm -f /run/apt-ran; systemctl start apt-daily.service; test -e /run/apt-ran && echo yes || echo no"


@contextlib.contextmanager
def busy_machine():
    """Each loop has a session of its own, since the scheduler may share the cores out by session."""
    count = 3 * int(subprocess.check_output(["nproc"]))
    loops = [
        subprocess.Popen(["timeout", "200", "sha256sum", "/dev/zero"], start_new_session=True) for __ in range(count)
    ]
    try:
        yield
    finally:
        for loop in loops:
            loop.terminate()
            loop.wait()


def start(lab, folder, **variables):
    (folder / "matrix.yml").write_text(MATRIX)
    return lab.start("sweep.yml", matrix=folder / "matrix.yml", results=folder / "results", **variables)


@pytest.mark.big_lab
def test_a_machine_that_stays_busy_ends_the_run_without_a_verdict(lab, nothing_unfetched, tmp_path):
    process, results = start(lab, tmp_path, sweep_busy_timeout_s=1, sweep_attempts=2), tmp_path / "results"
    wait_for((results / "sweep.json").exists)
    with busy_machine():
        output = process.communicate()[0]
    run = Run(process.returncode, output, results)
    assert "too busy to measure Suricata" in run.error and "sha256sum" in run.error
    assert {row["status"] for row in run.trials} == {"invalid"} and "loss-free" not in output
    assert lab.leftovers("receiver") + lab.leftovers("sender") == []


@pytest.mark.shares_machine
def test_apts_daily_job_is_skipped_only_while_a_claim_is_fresh(lab):
    claim = "/var/lib/suribench/claim.json"
    try:
        # A run that was refused or killed leaves its claim.
        lab.ssh("sender", f"rm -f {claim}; {APT_JOB}")
        assert lab.ssh("sender", APT_RUNS) == "yes"
        assert lab.ssh("sender", f"touch {claim}; {APT_RUNS}") == "no"
        assert lab.ssh("sender", f"touch -d '4 hours ago' {claim}; {APT_RUNS}") == "yes"
    finally:
        lab.ssh("sender", f"rm -rf {claim} /run/systemd/system/apt-daily.service.d; systemctl daemon-reload")
