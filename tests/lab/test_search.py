"""A search on real Suricata, killed once and resumed."""

import pytest
from labs import table, wait_for

pytestmark = pytest.mark.big_lab

# With one rule any machine keeps up with the top of the range, and with the built-in rules none does.
TOP = 60_000
MATRIX = f"""
search: {{min_pps: 1k, max_pps: {TOP}, resolution: 30%, probe_s: 2}}
matrix: {{capture_threads: 1, config.af-packet.ring-size: 20k, rules: [builtin, one.rules], pps: [1k, 2k]}}
"""


@pytest.fixture(scope="session")
def searched(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    (folder / "matrix.yml").write_text(MATRIX)
    (folder / "one.rules").write_text('alert udp any any -> any 53 (msg:"DNS"; sid:1;)\n')
    variables = {"matrix": folder / "matrix.yml", "results": folder / "results"}
    process = lab.start("playbooks/search.yml", **variables)
    wait_for(lambda: len(list(folder.glob("results/trials/[!.]*"))) >= 2 or process.poll() is not None)
    process.kill()
    assert "ERROR" not in process.communicate()[0]
    assert lab.running("receiver")
    run = lab.play("playbooks/search.yml", **variables).succeeded()
    run.seen["running"] = lab.running("receiver") + lab.running("sender")
    return run


def test_a_killed_search_resumes_and_leaves_nothing_running(searched):
    assert "probes kept" in searched.output
    assert [row["probe"] for row in searched.valid()].count("ceiling") == 2
    assert searched.seen["running"] == []


def test_the_ledger_closes_in_each_probe(searched):
    for row in searched.valid(probe="pilot") + searched.valid(probe="full"):
        assert row["sent"] == row["decoded"] + row["dropped"] == row["captured"] and row["unaccounted"] == 0


def test_a_low_range_gives_at_least_its_top(searched):
    cell = next(cell for cell in table(searched.results / "summary.csv") if cell["rules"] == "one.rules")
    assert (cell["zero_loss_pps"], cell["zero_loss_pps_high"], cell["zero_loss_limit"]) == (TOP, None, "max_pps")
    assert (cell["capacity_pps"], cell["capacity_at_least"]) == (TOP, "true")
    assert (cell["trials"], cell["decoded"], cell["zero_loss_inspected_percent"]) == (1, 2 * TOP, 100)
    assert cell["sender_ceiling_pps"] > TOP and f"at least {TOP:,} packets/s" in searched.output


def test_a_warm_probe_has_its_own_alerts_only(searched):
    (row,) = searched.valid(probe="full", rules="one.rules")
    record = searched.record(row)
    assert record["probe"]["earlier"] and record["signatures"]["1"]["alerts"] == row["alerts"] > 0


def test_a_slow_sensor_has_a_capacity_and_a_named_limit(searched):
    cell = next(cell for cell in table(searched.results / "summary.csv") if cell["rules"] == "builtin")
    assert 0 < cell["zero_loss_pps"] <= cell["capacity_pps"] < cell["capacity_pps_high"]
    assert cell["alerts"] == cell["alerts_expected"] > 0
    assert (cell["capacity_at_least"], cell["capacity_limit"]) == ("false", "a worker's CPU")
    assert "The CPU time went to detection" in " ".join(searched.output.split())
