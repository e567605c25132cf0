"""A sender's frames leave in order, and its qdisc comes back."""

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.host_tuning import apply_host, drift, restore_host

SENDER = {"nics": [{"name": "eth1", "sends": True}]}


@pytest.mark.parametrize("queues", [1, 12])
def test_fq_codel_gives_way_on_every_queue_and_comes_back(machine, queues):
    nic = machine(driver="i40e").nics["eth1"]
    nic.set_queues(queues)
    found = nic.qdiscs()
    assert "eth1 qdisc" in [row["setting"] for row in drift(SENDER)]
    assert apply_host(SENDER)["not_applied"] == []
    assert (nic.qdiscs().count("pfifo_fast"), "fq_codel" in nic.qdiscs()) == (queues, False)
    assert (apply_host(SENDER)["changed"], drift(SENDER)) == (False, [])
    assert restore_host()["not_restored"] == []
    assert nic.qdiscs() == found


@pytest.mark.parametrize(
    ("kind", "handle", "notes"),
    [("noqueue", "0:", 0), ("pfifo", "8001:", 0), ("netem", "8001:", 1)],
)
def test_one_that_keeps_the_order_or_that_the_owner_built_stays(machine, kind, handle, notes):
    nic = machine("2 vCPUs", "virtio_net").nics["eth1"]
    nic.qdisc, nic.qdisc_handle = kind, handle
    assert len(apply_host(SENDER)["not_applied"]) == notes
    assert restore_host()["not_restored"] == []
    assert (nic.qdisc, nic.qdisc_handle) == (kind, handle)


def test_a_boot_replaces_fq_codel_again_without_being_told(machine):
    nic = machine(driver="i40e").nics["eth1"]
    found = nic.qdisc, nic.qdisc_handle
    apply_host(SENDER)
    nic.qdisc, nic.qdisc_handle = found
    assert "fq_codel" in nic.qdiscs()
    apply_host({"nics": [{"name": "eth1"}]})
    assert "fq_codel" not in nic.qdiscs()
