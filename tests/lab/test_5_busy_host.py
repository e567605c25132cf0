"""What the host does to a trial is not laid at Suricata's door."""

import contextlib
import subprocess

import pytest
from labs import DURING_TRAFFIC, Run, stored, wait_for

MATRIX = "repetitions: 1\nmatrix: {capture_threads: 1, pps: 8k, duration: 2}"
# From outside the SSH session, which is frozen too.
FREEZE = """
groups=$(ls -d /sys/fs/cgroup/*.slice)
cat >/run/freeze.sh <<END
echo \\$\\$ >/sys/fs/cgroup/init.scope/cgroup.procs
for group in $(echo $groups); do echo 1 >\\$group/cgroup.freeze; done; sleep 0.8
for group in $(echo $groups); do echo 0 >\\$group/cgroup.freeze; done
END
"""
BUSY_LOOPS = "for _ in $(seq $((3 * $(nproc)))); do setsid timeout 1.2 sha256sum /dev/zero & done; wait"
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


def test_each_disturbed_attempt_names_its_cause_and_uses_up_no_attempt(lab, tmp_path):
    lab.ssh("receiver", FREEZE)
    process, results = start(lab, tmp_path, sweep_attempts=1), tmp_path / "results"
    faults = {
        "sh /run/freeze.sh": "a pause of the whole receiver",
        "kill -STOP $engine; sleep 0.5; kill -CONT $engine": "a pause of Suricata",
        BUSY_LOOPS: "other work on the machine: sha256sum",
    }
    for attempt, fault in enumerate(faults, 1):
        lab.ssh("receiver", DURING_TRAFFIC + fault)
        wait_for(lambda: stored(results) == attempt)  # noqa: B023
    output = process.communicate()[0]
    run = Run(process.returncode, output, results).succeeded()
    for row, cause in zip(run.trials, faults.values(), strict=False):
        assert (row["status"], row["disturbed"], cause in row["reason"]) == ("invalid", "true", True), row["reason"]
    (row,) = run.valid(loss_percent=0)
    assert row["lost_time_s"] <= 0.1


@pytest.mark.big_lab
def test_a_machine_that_stays_busy_ends_the_run_without_a_verdict(lab, tmp_path):
    process, results = start(lab, tmp_path, sweep_busy_timeout_s=1, sweep_attempts=2), tmp_path / "results"
    wait_for((results / "sweep.json").exists)
    with busy_machine():
        output = process.communicate()[0]
    run = Run(process.returncode, output, results)
    assert "too busy to measure Suricata" in run.error and "sha256sum" in run.error
    assert {row["status"] for row in run.trials} == {"invalid"} and "loss-free" not in output
    assert lab.leftovers("receiver") + lab.leftovers("sender") == []


def test_apts_daily_job_is_skipped_only_while_a_claim_is_fresh(lab):
    claim = "/var/lib/suribench/claim.json"
    try:
        lab.ssh("sender", APT_JOB)
        assert lab.ssh("sender", APT_RUNS) == "yes"
        assert lab.ssh("sender", f"touch {claim}; {APT_RUNS}") == "no"
        assert lab.ssh("sender", f"touch -d '4 hours ago' {claim}; {APT_RUNS}") == "yes"
    finally:
        lab.ssh("sender", f"rm -rf {claim} /run/systemd/system/apt-daily.service.d; systemctl daemon-reload")
