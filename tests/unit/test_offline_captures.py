import json
import shutil
from types import SimpleNamespace

import pytest
from ansible.module_utils.testing import patch_module_args
from ansible_collections.suribench.lab.plugins.modules import _offline_captures as offline_captures
from packet_samples import ethernet, ip, pcap
from unit.stream_samples import Sender, records_of

REPLAYS = [{"first_copy": 0, "copy_step": 2, "packets": 7}, {"first_copy": 1, "copy_step": 2, "packets": 2}]


@pytest.fixture
def sender(tmp_path):
    return Sender(tmp_path, pcap([ethernet(ip(data=bytes([n]))) for n in range(3)], [0, 400_000, 800_000]))


@pytest.fixture
def run(sender, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(offline_captures, "TRACES", tmp_path)

    def run():
        captures = [{"name": "joined", "stream": sender.files, "replays": REPLAYS, "bytes": 1000}]
        with patch_module_args({"captures": captures}), pytest.raises(SystemExit):
            offline_captures.main()
        return json.loads(capsys.readouterr().out)

    return run


def test_passes_follow_each_other_in_time_and_stop_at_the_count(run, sender, tmp_path):
    run()
    content = (tmp_path / "joined").read_bytes()
    times, frames = zip(*records_of(content[24:]), strict=True)
    assert list(frames) == [*sender.copy(0), *sender.copy(2), *sender.copy(4)[:1], *sender.copy(1)[:2]]
    assert len(set(frames)) == 9
    assert [(time - times[0]) / 400_000 for time in times] == [0, 1, 2, 2, 3, 4, 4, 4, 5]


def test_a_capture_is_written_once(run):
    assert [run()["changed"], run()["changed"]] == [True, False]


def test_a_full_disk_is_refused_before_writing(run, tmp_path, monkeypatch):
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(shutil, "disk_usage", lambda __: SimpleNamespace(free=100))
    assert "Make room" in run()["msg"]
    assert set(tmp_path.iterdir()) == before
