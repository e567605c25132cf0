"""Each binary that SURICATA_BINARIES names, such as 3.0.1, 3.2.1 and 4.1.9, in every way that it can be run."""

import pytest
from labs import table
from named_builds import install, needs_binaries, play_each

pytestmark = [needs_binaries, pytest.mark.big_lab]

RUNMODES = ("workers", "autofp")
# Two capture threads show that the af-packet section is read.
CABLE = [
    {"runmode": runmode, "base_config": base, "capture_threads": 2, "pps": 2500, "duration": 2}
    for runmode in RUNMODES
    for base in ("minimal", "stock")
]
FILE = [{"runmode": runmode, "generator": "offline", "loops": 2} for runmode in RUNMODES]
OVERLOAD = {"runmode": "autofp", "capture_threads": 1, "worker_threads": 1, "pps": 60_000, "duration": 1}
SETUPS = [{"setup": setup, "pps": 500, "duration": 3} for setup in ("docker", "docker_macvtap", "vm")]


@pytest.fixture(scope="module")
def builds(lab):
    return install(lab)


def assert_whole(row):
    assert (row["decoded"] + row["dropped"] + row["lost_upstream"], row["unaccounted"]) == (row["sent"], 0)
    assert row["read_twice"] == 0 or row["runmode"] == "autofp"
    assert row["alerts"] >= row["alerts_expected"] > 0 or row["loss_percent"] > 0


def test_both_runmodes_and_base_files_account_for_every_packet(lab, builds, tmp_path):
    cells = [*CABLE, *FILE, OVERLOAD]
    run = play_each(lab, builds, cells, tmp_path)
    assert len(run.valid()) == len(cells) * len(builds)
    for row in run.valid():
        assert_whole(row)
        assert row["threads_started"] == row["threads_wanted"]
    assert all(row["loss_percent"] > 0 for row in run.valid(pps=OVERLOAD["pps"]))


def test_every_setup_accounts_for_every_packet(lab, builds, tmp_path):
    rows = play_each(lab, builds, SETUPS, tmp_path).valid()
    assert len(rows) == len(SETUPS) * len(builds)
    for row in rows:
        assert_whole(row)


def test_a_search_reaches_the_top_of_a_low_range(lab, builds, tmp_path):
    cells = [{"runmode": runmode, "capture_threads": 1, "config.af-packet.ring-size": 20_000} for runmode in RUNMODES]
    search = {"min_pps": 800, "max_pps": 1000, "resolution": "20%", "probe_s": 1}
    run = play_each(lab, builds, cells, tmp_path, "playbooks/search.yml", search=search)
    found = [(cell["zero_loss_pps"], cell["decoded"]) for cell in table(run.results / "summary.csv")]
    assert found == [(1000, 1000)] * len(cells) * len(builds)
