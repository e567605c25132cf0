import shutil
from types import SimpleNamespace

import pytest
from ansible_collections.suribench.lab.analysis.suribench.record import Trial
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.results.room import Room

CELLS = [SimpleNamespace(id="c", traffic={"seconds": 60})]


@pytest.fixture(autouse=True)
def one_gigabyte_free(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda __: SimpleNamespace(free=1 << 30))


def test_a_sweep_whose_counters_alone_will_not_fit_is_refused(tmp_path):
    room = Room(tmp_path, CELLS, [])
    room.require({"c": 500})
    with pytest.raises(InputError, match=r"1,000 trials still to run need 1,224 MiB in .*, which has 1,024 MiB free"):
        room.require({"c": 1000})


def test_a_cell_that_has_run_counts_with_its_real_logs(tmp_path):
    (tmp_path / "trials/t").mkdir(parents=True)
    with (tmp_path / "trials/t/eve.json").open("w") as log:
        log.truncate(100 << 20)
    room = Room(tmp_path, CELLS, [Trial("t", {}, cell="c")])
    room.require({"c": 9})
    with pytest.raises(InputError, match="Make room"):
        room.require({"c": 10})
