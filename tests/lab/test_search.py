"""A search on real Suricata, killed once and resumed."""

import pytest
from labs import table, wait_for

pytestmark = pytest.mark.big_lab

# The range ends where any machine keeps up, so the answer does not depend on its speed.
MATRIX = """
search: {min_pps: 1k, max_pps: 4k, resolution: 20%, probe_s: 2}
matrix: {capture_threads: 1, config.af-packet.ring-size: 20k}
"""


@pytest.fixture(scope="session")
def searched(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    (folder / "matrix.yml").write_text(MATRIX)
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
    assert [row["probe"] for row in searched.trials].count("ceiling") == 1
    assert searched.seen["running"] == []


def test_the_ledger_closes_in_each_probe(searched):
    for row in searched.valid(probe="short") + searched.valid(probe="confirmation"):
        assert row["sent"] == row["decoded"] == row["captured"] and row["unaccounted"] == 0
        assert row["alerts"] == row["alerts_expected"] > 0


def test_the_answer_is_at_least_the_top_of_the_range(searched):
    (cell,) = table(searched.results / "summary.csv")
    assert (cell["zero_loss_pps"], cell["zero_loss_pps_high"], cell["zero_loss_limit"]) == (4000, None, "max_pps")
    assert (cell["trials"], cell["decoded"], cell["zero_loss_inspected_percent"]) == (1, 8000, 100)
    assert cell["sender_ceiling_pps"] > 4000 and "at least 4,000 packets/s" in searched.output
