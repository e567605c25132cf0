"""A fault costs at most the trial that it hits, and what the host does to a trial is not laid at Suricata's door."""

import time

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.trial.unattended import SETTLED_S
from labs import DURING_TRAFFIC, Run, fingerprints, stored, wait_for

MATRIX = "repetitions: {}\nmatrix: {{pps: 5k, duration: 2, rules: {}, config.af-packet.ring-size: 20k}}"
TALKER = """
timeout 300 python3 -c '
import itertools, pathlib, socket, time
cable = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
cable.bind(("tx0", 0))
def send_lldp():
    cable.send(bytes.fromhex("0180c200000e02000000000988cc") + bytes(46))
{}
' >/dev/null 2>&1 &
echo $!
"""
# It is started beforehand, since an SSH login during the traffic can void the trial.
LLDP_IN_EACH_TRIAL = TALKER.format("""
def is_busy():
    sent = pathlib.Path("/sys/class/net/tx0/statistics/tx_packets")
    before = int(sent.read_text())
    time.sleep(0.3)
    return int(sent.read_text()) - before > 500
for busy, _ in itertools.groupby(iter(is_busy, None)):
    for _ in range(25 * busy):
        send_lldp()
""")
FOREIGN_FRAMES = TALKER.format("while True: send_lldp(); time.sleep(0.002)")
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


@pytest.mark.big_lab
@pytest.mark.shares_machine
def test_a_killed_sweep_resumes_and_does_not_mix_with_changed_rules(lab, nothing_unfetched, tmp_path):
    rules = tmp_path / "my.rules"
    rules.write_text('alert udp any any -> any 53 (msg:"DNS"; sid:1;)\n')
    (tmp_path / "killed.yml").write_text(MATRIX.format(4, "my.rules"))
    variables = {"matrix": tmp_path / "killed.yml", "sweep_results_root": tmp_path / "results"}
    process = lab.start("sweep.yml", **variables)
    results = wait_for(lambda: next(tmp_path.glob("results/killed-*"), None))
    for second in lab.play_at_once("sweep.yml", "playbooks/provision.yml --check", "playbooks/check.yml", **variables):
        assert second.status and f"receiver: The host is held by process {process.pid}" in second.output
    wait_for(lambda: stored(results))
    lab.ssh("receiver", DURING_TRAFFIC)
    process.kill()
    process.wait()
    finished = fingerprints(results)
    assert lab.running("receiver")
    wait_for(lambda: lab.ssh("receiver", "ls /var/lib/suribench/receiver/logs/engine-drained.json", check=False))
    time.sleep(SETTLED_S)

    run = lab.play("sweep.yml", **variables).succeeded()
    assert "Fetched 1 trial that the last run had left on the hosts" in run.output
    assert lab.leftovers("receiver") + lab.leftovers("sender") == []
    run.results = results
    assert list(tmp_path.glob("results/*")) == [results]
    assert finished.items() < fingerprints(results).items()
    assert sorted(row["repetition"] for row in run.valid(decoded=10000, unaccounted=0)) == [1, 2, 3, 4]
    assert not list(results.glob("trials/.*"))

    finished = fingerprints(results)
    rules.write_text('alert udp any any -> any 123 (msg:"NTP"; sid:1;)\n')
    assert "changed: the rules 'my.rules'" in lab.play("sweep.yml", **variables, results=results).error
    assert fingerprints(results) == finished


@pytest.fixture(scope="session")
def troubled(lab, tmp_path_factory):
    """One repetition meets three faults and three disturbances, each in an attempt of its own, and foreign frames.

    It is allowed four attempts, so it succeeds only if the disturbed ones use up none.
    """
    folder = tmp_path_factory.mktemp("troubled")
    (folder / "matrix.yml").write_text("repetitions: 1\nmatrix: {capture_threads: 1, pps: 8k, duration: 2}")
    results = folder / "results"
    lab.ssh("receiver", FREEZE)
    talker = lab.ssh("sender", LLDP_IN_EACH_TRIAL)
    process = lab.start(
        "sweep.yml", matrix=folder / "matrix.yml", results=results, sweep_attempts=4, sweep_stall_timeout_s=2
    )
    faults = [
        ("kill -SEGV $engine", ""),
        ("kill -STOP $engine", ""),
        ("", "kill -KILL $(ls /run/suribench | grep sender.replay | cut -d. -f3)"),
        ("sh /run/freeze.sh", ""),
        ("kill -STOP $engine; sleep 0.5; kill -CONT $engine", ""),
        (BUSY_LOOPS, ""),
    ]
    for attempt, (on_receiver, on_sender) in enumerate(faults, 1):
        lab.ssh("receiver", DURING_TRAFFIC + on_receiver)
        if on_sender:
            lab.ssh("sender", on_sender)
        wait_for(lambda: stored(results) == attempt)  # noqa: B023
    output = process.communicate()[0]
    lab.ssh("sender", f"kill {talker}")
    running = lab.running("receiver") + lab.running("sender")
    return Run(process.returncode, output, results, {"running": running}).succeeded()


@pytest.mark.parametrize(
    ("attempt", "status", "reason"),
    [(1, "failed", "died while capturing (SIGSEGV)"), (2, "failed", "hung"), (3, "invalid", "tcpreplay ended early")],
)
def test_a_damaged_trial_is_kept_with_its_reason(troubled, attempt, status, reason):
    (row,) = [row for row in troubled.trials if row["attempt"] == attempt]
    assert (row["status"], row["loss_percent"]) == (status, None)
    assert reason in row["reason"]


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [(4, "a pause of the whole receiver"), (5, "a pause of Suricata"), (6, "other work on the machine: sha256sum")],
)
def test_each_disturbed_attempt_names_its_cause_and_uses_up_no_attempt(troubled, attempt, cause):
    (row,) = [row for row in troubled.trials if row["attempt"] == attempt]
    assert (row["status"], row["disturbed"], cause in row["reason"]) == ("invalid", "true", True), row["reason"]
    (row,) = troubled.valid(loss_percent=0)
    assert row["lost_time_s"] <= 0.1


def test_foreign_frames_are_counted_apart(troubled):
    (row,) = troubled.valid()
    assert (row["sent"], row["decoded"], row["unaccounted"], row["foreign"]) == (16000, 16000, 0, 25)
    assert troubled.seen["running"] == []


@pytest.mark.big_lab
@pytest.mark.shares_machine
def test_foreign_frames_that_outlast_the_traffic_leave_a_trial_valid(lab, tmp_path):
    (tmp_path / "matrix.yml").write_text("repetitions: 1\nmatrix: {capture_threads: 1, pps: 2k, duration: 2}")
    process = lab.start("sweep.yml", matrix=tmp_path / "matrix.yml", results=tmp_path / "results")
    lab.ssh("receiver", DURING_TRAFFIC)
    talker = lab.ssh("sender", FOREIGN_FRAMES)
    output = process.communicate()[0]
    lab.ssh("sender", f"kill {talker}", check=False)
    (row,) = Run(process.returncode, output, tmp_path / "results").succeeded().valid()
    assert (row["decoded"], row["loss_percent"], row["unaccounted"]) == (4000, 0, 0)
    assert row["foreign"] > 200


@pytest.mark.big_lab
@pytest.mark.shares_machine
def test_a_rate_that_the_sender_misses_is_invalid_and_retried_a_few_times(lab, tmp_path):
    run = lab.sweep(tmp_path, "repetitions: 1\nmatrix: {pps: 50M, loops: 5}", sweep_attempts=2)
    assert "No trial is valid" in run.error and (run.results / "report.html").exists()
    assert [(row["status"], "missed the rate" in row["reason"]) for row in run.trials] == [("invalid", True)] * 2


@pytest.mark.all_faults
def test_a_trial_is_finished_without_its_controller(lab, tmp_path):
    (tmp_path / "matrix.yml").write_text(MATRIX.format(1, "builtin"))
    variables = {"matrix": tmp_path / "matrix.yml", "results": tmp_path / "results", "sweep_drain_timeout_s": 3}
    process = lab.start("sweep.yml", **variables)
    lab.ssh("receiver", DURING_TRAFFIC)
    process.kill()
    process.communicate()
    wait_for(lambda: not lab.running("receiver"))
    lab.play("playbooks/provision.yml").succeeded()
    sent = lab.frames_sent()
    run = lab.play("sweep.yml", **variables).succeeded()
    assert len(run.valid(decoded=10000, unaccounted=0)) == 1 and lab.frames_sent() - sent < 100
