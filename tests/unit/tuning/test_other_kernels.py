"""Cells are fitted to what the NICs can do under their own kernel."""

from dataclasses import replace

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.design.other_kernels import boots_to_survey
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError

RUNNING, FLAVOUR, OLD = "6.8.0-50-generic", "6.8.0-40-lowlatency", "5.15.0-140-generic"
RECEIVER = {"kernel": RUNNING, "installed_kernels": [RUNNING, FLAVOUR, OLD], "grub_boots_once": True}


@pytest.fixture
def hosts(design):
    return design("8.0.4", "tuning: none", True, **RECEIVER).hosts


@pytest.fixture
def without_rss(hosts):
    """The NIC under a kernel whose driver has no RSS and a smaller ring, after a tuning has saved its key."""
    (nic,) = hosts.facts["r"]["nics"]
    settings = {name: value for name, value in nic["settings"].items() if not name.startswith("rss")}
    return {
        **nic,
        "settings": {**settings, "ring.rx": 256},
        "originals": {"rss_key": nic["settings"]["rss_key"]},
        "abilities": {**nic["abilities"], "rss_key_bytes": 0, "rss_table_size": 0},
    }


def test_each_kernel_of_another_series_is_booted_once(hosts):
    assert [boot.kernel for boot in boots_to_survey([RUNNING, FLAVOUR, "5.15", OLD], hosts)] == [OLD]


def test_no_kernel_is_booted_without_leave(hosts):
    with pytest.raises(InputError, match=r"kernel: 5\.15 needs a reboot.*allow_reboot"):
        boots_to_survey(["5.15"], replace(hosts, allow_reboot=False))


def test_a_tuning_that_the_cells_kernel_cannot_run_is_refused(design, without_rss):
    with pytest.raises(InputError, match=rf"With kernel: {OLD}: .* has no RSS"):
        design("8.0.4", "tuning: septun2, kernel: ['6.8.0-50', '5.15']", True, under={OLD: [without_rss]}, **RECEIVER)


def test_a_cell_is_labelled_with_its_own_kernels_settings(design, hosts, without_rss):
    fitted = design("8.0.4", "tuning: none, kernel: ['6.8.0-50', '5.15']", True, under={OLD: [without_rss]}, **RECEIVER)
    labels = {c.factors["kernel"]: (c.factors["rss_key"], c.factors["nic_ring"]) for c in fitted.cells.values()}
    assert labels == {RUNNING: ("driver", hosts.facts["r"]["nics"][0]["settings"]["ring.rx"]), OLD: (None, 256)}
