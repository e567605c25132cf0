"""The thread models on one NIC and on two."""

import pytest
from labs import ROOT

pytestmark = pytest.mark.big_lab


@pytest.fixture(scope="session")
def threads(lab, tmp_path_factory):
    """The shipped matrix, once through and with shorter trials."""
    shipped = (ROOT / "files/matrices/threads.yml").read_text()
    matrix = shipped.replace("repetitions: 6", "repetitions: 1").replace("1.5s", "0.5s")
    return lab.sweep(tmp_path_factory.mktemp("threads"), matrix).succeeded()


@pytest.mark.parametrize("nics", [1, 2])
def test_the_ledger_closes_with_the_threads_that_were_asked_for(threads, nics):
    rows = threads.valid(nics=nics)
    assert (len(threads.valid(nics=nics, runmode="workers")), len(rows)) == (2, 6)
    for row in rows:
        assert (row["sent"], row["unaccounted"]) == (40000, 0)
        assert row["threads_started"] == nics * row["capture_threads"] + (row["worker_threads"] or 0)
