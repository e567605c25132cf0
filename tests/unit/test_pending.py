import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.results import pending

ALONE = {"sender": "s", "traffic": {"interfaces": ["tx0"]}}
TOGETHER = {"sender": "s, t", "traffic": {"interfaces": ["tx0"], "shares": [{"sender": "s"}, {"sender": "t"}]}}
OFFLINE = {"sender": "s", "traffic": {"interfaces": []}}


def place(results, kind, run="first"):
    """Return the ticket."""
    folder, ticket = str(pending.pending_folder(results, "c-r001-a1")), pending.ticket(run, "c-r001-a1")
    pending.place_order({"id": "c-r001-a1", "cell": "c", "receiver": "r", "folder": folder, "ticket": ticket, **kind})
    return ticket


def recoverable(results, cell, kept):
    return pending.recoverable(pending.open_orders(results), {cell}, kept)


@pytest.mark.parametrize(("kind", "hosts"), [(ALONE, "rs"), (TOGETHER, "rst"), (OFFLINE, "r")])
def test_a_trial_is_recovered_only_with_the_logs_of_all_its_hosts(tmp_path, kind, hosts):
    kept = dict.fromkeys(hosts, (place(tmp_path, kind),))
    assert [order["folder"] for order in recoverable(tmp_path, "c", kept)] == [str(tmp_path / "trials/.c-r001-a1")]
    assert not recoverable(tmp_path, "another cell", kept)
    for host in hosts:
        assert not recoverable(tmp_path, "c", {**kept, host: ()})


def test_a_stored_order_names_no_folder_of_the_controller(tmp_path):
    place(tmp_path, ALONE)
    assert str(tmp_path) not in (tmp_path / "trials/.c-r001-a1/asked.json").read_text()


def test_the_logs_of_another_run_with_the_same_id_are_not_taken(tmp_path):
    earlier = place(tmp_path, ALONE)
    place(tmp_path, ALONE, run="second")
    assert not recoverable(tmp_path, "c", {"r": [earlier], "s": [earlier]})


def test_logs_that_a_power_cut_has_emptied_are_not_committed(tmp_path):
    ticket = place(tmp_path, ALONE)
    (tmp_path / "trials/.c-r001-a1/engine-start.json").touch()
    (order,) = recoverable(tmp_path, "c", {"r": [ticket], "s": [ticket]})
    assert not pending.commit_recovered(order)
    assert not list(tmp_path.glob("trials/[!.]*"))


def test_an_order_of_release_0_1_is_left_to_be_run_again(tmp_path):
    (tmp_path / "trials/.c-r001-a1").mkdir(parents=True)
    (tmp_path / "trials/.c-r001-a1/asked.json").write_text('{"cell": "c", "traffic": {"interface": "tx0"}}')
    assert pending.open_orders(tmp_path) == []
