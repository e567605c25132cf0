import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.sweep import pending

ALONE = {"sender": "s", "traffic": {"interfaces": ["tx0"]}}
TOGETHER = {"sender": "s, t", "traffic": {"interfaces": ["tx0"], "shares": [{"sender": "s"}, {"sender": "t"}]}}
OFFLINE = {"sender": "s", "traffic": {"interfaces": []}}


def place(results, kind, run="first"):
    return pending.place_order(results, {"id": "c-r001-a1", "cell": "c", "run": run, "receiver": "r", **kind})


@pytest.mark.parametrize(("kind", "hosts"), [(ALONE, "rs"), (TOGETHER, "rst"), (OFFLINE, "r")])
def test_a_trial_is_recovered_only_with_the_logs_of_all_its_hosts(tmp_path, kind, hosts):
    kept = dict.fromkeys(hosts, (place(tmp_path, kind)["traffic"]["ticket"],))
    assert list(pending.recoverable(tmp_path, {"c"}, kept)) == [tmp_path / "trials/.c-r001-a1"]
    assert not pending.recoverable(tmp_path, {"another cell"}, kept)
    for host in hosts:
        assert not pending.recoverable(tmp_path, {"c"}, {**kept, host: ()})


def test_each_sender_is_given_the_ticket(tmp_path):
    traffic = place(tmp_path, TOGETHER)["traffic"]
    assert [share["ticket"] for share in traffic["shares"]] == [traffic["ticket"]] * 2


def test_the_logs_of_another_run_with_the_same_id_are_not_taken(tmp_path):
    earlier = place(tmp_path, ALONE)["traffic"]["ticket"]
    place(tmp_path, ALONE, run="second")
    assert not pending.recoverable(tmp_path, {"c"}, {"r": [earlier], "s": [earlier]})


def test_logs_that_a_power_cut_has_emptied_are_not_committed(tmp_path):
    ticket = place(tmp_path, ALONE)["traffic"]["ticket"]
    (tmp_path / "trials/.c-r001-a1/engine-start.json").touch()
    orders = pending.recoverable(tmp_path, {"c"}, {"r": [ticket], "s": [ticket]})
    assert orders and pending.commit_recovered(orders, {}) == []
    assert not list(tmp_path.glob("trials/[!.]*"))


def test_an_order_of_release_0_1_is_left_to_be_run_again(tmp_path):
    (tmp_path / "trials/.c-r001-a1").mkdir(parents=True)
    (tmp_path / "trials/.c-r001-a1/asked.json").write_text('{"cell": "c", "traffic": {"interface": "tx0"}}')
    assert pending.recoverable(tmp_path, {"c"}, {}) == {}
