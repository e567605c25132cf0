"""Several pairs at once, and several senders for one receiver."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from labs import ROOT, Lab, Run, table, wait_for

pytestmark = [pytest.mark.big_lab, pytest.mark.shares_machine]

LABS = Path("/var/lib/suribench-labs")
NAME = "test-pairs"
# The first receiver has a cable to each of two senders.
RECEIVERS = {
    "receiver": {"sender": ["sender", "sender3"], "test_interfaces": ["rx0", "rx1"]},
    "receiver2": {"sender": "sender2", "test_interfaces": ["rx0"]},
}
SENDERS = {name: {"test_interfaces": ["tx0"]} for name in ("sender", "sender2", "sender3")}


@pytest.fixture(scope="module")
def big_lab(lab, tmp_path_factory):
    inventory = yaml.safe_load((ROOT / "inventory/two-pairs/hosts.yml").read_text())
    inventory.update(receivers={"hosts": RECEIVERS}, senders={"hosts": SENDERS})
    file = tmp_path_factory.mktemp("inventory") / "hosts.yml"
    file.write_text(yaml.safe_dump(inventory))
    big = Lab(NAME, file, "receiver", "sender", {**lab.variables, "embedded_lab_name": NAME})
    if big.access.parent.exists():
        big.play("playbooks/lab_down.yml").succeeded()
    # Copies of provisioned hosts, and their keys, spare the test most of a lab's making.
    script = [f"mkdir -p {NAME}/hosts {NAME}/access", f"cp --archive {lab.name}/access/*_key* {NAME}/access"]
    script += [f"cp --archive {lab.name}/hosts/{host.rstrip('23')} {NAME}/hosts/{host}" for host in RECEIVERS | SENDERS]
    subprocess.run([*(["sudo"] if os.geteuid() else []), "sh", "-ec", "\n".join(script)], cwd=LABS, check=True)
    yield big
    big.play("playbooks/lab_down.yml").succeeded()


def test_two_senders_feed_one_receiver(big_lab, tmp_path):
    """The option sweep_mitogen is gone, but a command that carries it must still run."""
    matrix = "repetitions: 1\nmatrix: {nics: 2, pps: 2000, duration: 2}"
    run = big_lab.sweep(tmp_path, matrix, sweep_receiver="receiver", sweep_mitogen=True).succeeded()
    (row,) = run.valid(sent=8000, decoded=8000, unaccounted=0, foreign=0)
    assert row["sender"] == "sender, sender3"
    assert list(run.sweep["provenance"]["hosts"]) == ["receiver", "sender", "sender3"]


def test_two_pairs_share_the_cells_of_a_search(big_lab, tmp_path):
    search = "search: {min_pps: 1k, max_pps: 1k, resolution: 20%, probe_s: 1}"
    (tmp_path / "matrix.yml").write_text(
        f"{search}\nmatrix: {{capture_threads: [1, 2], config.af-packet.ring-size: 5k}}"
    )
    run = big_lab.play("playbooks/search.yml", matrix=tmp_path / "matrix.yml", results=tmp_path / "results").succeeded()
    pairs = {(row["capture_threads"], row["receiver"]) for row in run.valid()}
    assert len(pairs) == 2 and {receiver for __, receiver in pairs} == set(RECEIVERS)
    assert [cell["zero_loss_pps"] for cell in table(run.results / "summary.csv")] == [1000, 1000]


def test_a_pair_that_dies_hands_its_trials_to_the_other(big_lab, tmp_path):
    (tmp_path / "matrix.yml").write_text("repetitions: 4\nmatrix: {pps: [1000, 2000], duration: 0.5}")
    results = tmp_path / "results"
    process = big_lab.start("sweep.yml", matrix=tmp_path / "matrix.yml", results=results)
    # The second pair has the even repetitions. It dies with one of them whole, and the other begun.
    wait_for(lambda: list(results.glob("trials/[!.]*-r004-*")) or process.poll() is not None)
    big_lab.ssh("receiver2", "systemctl stop lab-ssh.socket lab-ssh.service", check=False)
    output = process.communicate()[0]
    run = Run(process.returncode, output, results).succeeded()

    assert "The pair of receiver2 was lost" in output
    for pps in (1000, 2000):
        pairs = {row["repetition"]: row["receiver"] for row in run.valid(pps=pps, unaccounted=0)}
        assert pairs == {1: "receiver", 2: "receiver2", 3: "receiver", 4: "receiver"}
    assert [row["receiver"] for row in run.trials if (row["reason"] or "").startswith("Set aside")] == ["receiver2"]
    assert run.sweep["provenance"]["pairs"]["receiver2"]["lost"]
