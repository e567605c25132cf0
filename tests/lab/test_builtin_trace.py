"""The ledger and the verdict, on the built-in trace."""

import json

import pytest

BYTECODE = "/run/suribench-bytecode"
RING = "config.af-packet.ring-size"
OWN_CONFIG = """%YAML 1.1
---
vars:
  address-groups: {HOME_NET: "[10.9.0.0/16]", EXTERNAL_NET: any}
  port-groups: {HTTP_PORTS: "80"}
run-as: {user: nobody}
outputs:
  - fast: {enabled: yes, filename: /var/log/production/fast.log}
af-packet:
  - {interface: eth7, threads: 2, ring-size: 5000, copy-mode: tap, copy-iface: mgmt0}
"""
MATRIX = f"""
repetitions: 1
matrix:
  setup: Bare
  include:
    - {{pps: 10k, capture_threads: "1", duration: 3s, {RING}: 20k}}
    - {{pps: 120k, capture_threads: 1, loops: 4}}
    - {{pps: 120k, capture_threads: 1, loops: 3, {RING}: 100k}}
    - {{pps: 5k, load: 2, duration: 1, runmode: autofp, capture_threads: 1, worker_threads: 3, {RING}: 20k}}
    - {{multiplier: 3, base_config: stock, config.stream.memcap: 512M, {RING}: 20k}}
    - {{mbps: 80, base_config: own.yaml}}
    - pps: 15k
      runmode: single
      config: {{stream.reassembly: {{memcap: 256k, segment-prealloc: 16}}, af-packet.ring-size: 20k}}
    - {{pps: 11k, duration: 0.5, load: 2, flows: shared, config.outputs.eve-log.enabled: no, {RING}: 20k}}
""".replace("\n", "\r\n")


@pytest.fixture(scope="session")
def run(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's $(a) {{ é }}")
    (folder / "own.yaml").write_text(OWN_CONFIG)
    (folder / "matrix.yml").write_text(MATRIX)
    # As a Jinja expression, since Ansible would take the braces in a plain -e value for a template.
    variables = {
        name: f"{{{{ {json.dumps(str(folder / file), ensure_ascii=False)} }}}}"
        for name, file in (("matrix", "matrix.yml"), ("results", "results"))
    }
    lab.ssh("receiver", f"rm -rf {BYTECODE}")
    run = lab.play("sweep.yml", **variables).succeeded()
    run.results = folder / "results"
    run.seen["running"] = lab.running("receiver") + lab.running("sender")
    run.seen["bytecode"] = lab.ssh("receiver", f"ls {BYTECODE}", check=False).split()
    return run


def test_every_packet_of_every_trial_is_accounted_for(run):
    assert len(run.valid()) == 8
    for row in run.valid():
        assert row["sent"] == row["decoded"] + row["dropped"]
        assert (row["unaccounted"], row["bypassed"], row["lost_upstream"], row["foreign"]) == (0, 0, 0, 0)


def test_a_loss_free_trial_decodes_all_and_finds_every_canary(run):
    (row,) = run.valid(pps=10000)
    assert (row["sent"], row["decoded"], row["loss_percent"]) == (30000, 30000, 0)
    assert row["alerts"] == row["alerts_expected"] > 40
    assert row["achieved_pps"] == pytest.approx(10000, rel=0.025)
    assert 0 < row["cpu_percent"] < 100 < row["memory_mib"] * 10
    assert row["host_cpu_percent"] is None
    assert run.record(row)["loss_free"] is True


def test_overload_loses_packets(run):
    (row,) = run.valid(pps=120000, loops=4)
    assert row["sent"] == 80000
    assert row["loss_percent"] == pytest.approx(100 * row["dropped"] / 80000, abs=0.01)
    assert row["dropped"] > 0


def test_an_overload_that_the_ring_absorbs_is_not_loss_free(run):
    (row,) = run.valid(pps=120000, loops=3)
    assert (row["decoded"], row["loss_percent"], row["alerts"]) == (60000, 0, 120)
    assert run.record(row)["shortfalls"] == ["backlog"]


def test_a_memcap_hit_is_not_loss_free(run):
    (row,) = run.valid(runmode="single")
    assert row["memcap_hits"] > 0
    assert "memcap" in run.record(row)["shortfalls"]


def test_autofp_starts_the_threads_asked_for(run):
    (row,) = run.valid(runmode="autofp")
    names = sorted(thread["name"] for thread in run.record(row)["threads"])
    assert [name[:2] for name in names] == ["RX", "W#", "W#", "W#"]
    assert row["sent"] == row["decoded"] == 10000


def test_the_stock_configuration_finds_the_canaries(run):
    (row,) = run.valid(base_config="stock")
    assert (row["alerts"], row["config.stream.memcap"]) == (40, "512mb")
    assert (run.results / "trials" / row["trial"] / "fast.log").exists()


def test_a_production_configuration_is_kept_inside_the_lab(run):
    (row,) = run.valid(base_config="own.yaml")
    folder = run.results / "trials" / row["trial"]
    assert row["capture_threads"] == 2
    assert len((folder / "fast.log").read_text().splitlines()) == row["alerts"] > 0
    config = (folder / "suricata.yaml").read_text()
    assert "ring-size: 5000" in config and "copy-" not in config


def test_shared_flows_are_labelled_and_need_no_eve_log(run):
    (row,) = run.valid(flows="shared")
    assert (row["sent"], row["alerts_expected"]) == (11000, None)
    assert run.record(row)["flows_reused"] is True


def test_the_monitor_records_both_hosts(run):
    folder = run.results / "trials" / run.valid(pps=10000)[0]["trial"]
    for host in ("receiver", "sender"):
        samples = [json.loads(line) for line in (folder / f"{host}-monitor.jsonl").read_text().splitlines()]
        busy = [sample for sample in samples if sample["processes"]]
        assert len(busy) >= 2
        assert {"pgpgout", "pswpout"} <= busy[-1]["paging"].keys() and len(busy[-1]["cores"][0]) == 8
        assert busy[-1]["processes"][0]["threads"] and busy[-1]["nics"]


def test_the_run_tells_its_plan_progress_and_provenance(run):
    assert "8 cells, 8 trials, about" in run.output
    assert run.output.count("ETA") == len(run.trials)
    assert "TASK" not in run.output
    provenance = run.sweep["provenance"]
    assert provenance["shared_machine"] is True
    assert provenance["hosts"]["receiver"]["nics"]["rx0"]["driver"] == "veth"
    assert provenance["suricata"]["package"]["version"] in provenance["suricata"]["package"]["build_info"]
    assert (run.results / "report.html").stat().st_size > 0


def test_nothing_is_left_running(run):
    assert run.seen["running"] == []


def test_the_receiver_keeps_the_bytecode_of_modules(run):
    assert run.seen["bytecode"]
