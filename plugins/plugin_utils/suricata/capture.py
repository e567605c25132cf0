"""What a cell takes from the user's own configuration when it is fitted to a host."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from ...module_utils.frames import SOURCE_MAC
from ..design.hosts import Json
from ..design.placement import SETUPS
from ..errors import InputError
from ..generators import generator_of
from ..tuning.plan import TuningPlan, plan_tuning
from .config.compose import capture_settings, own_threads
from .config.sensor import Sensor
from .config.tree import Tree, get

# The cluster types that a trial takes from the user's file, since they need only a suitable NIC.
OWN_CLUSTER_TYPES = ("cluster_cpu", "cluster_qm")


def address_groups(home_net: str, sensor: Sensor | None) -> dict[str, str]:
    """The address groups that the trial must set in suricata.yaml."""
    groups = {"HOME_NET": f"[{home_net}]", "EXTERNAL_NET": "!$HOME_NET"}
    if home_net == "any":
        groups = dict.fromkeys(groups, "any")
    if sensor and sensor.home_net == home_net:
        del groups["HOME_NET"]
    external = sensor and get(sensor.tree, "vars.address-groups.EXTERNAL_NET")
    # Suricata refuses !$HOME_NET when HOME_NET is any.
    if external and not (groups.get("HOME_NET") == "any" and "!$HOME_NET" in external):
        del groups["EXTERNAL_NET"]
    return groups


def plan_capture(factors: Mapping[str, Any], own: Tree, host: Json, profiles: Json) -> TuningPlan:
    """Plan with the user's cluster type, unless the matrix or the tuning has chosen one, or the cell cannot."""
    tuning = plan_tuning(factors["tuning"], factors, host, profiles)
    interface = host["nics"][0]["name"]
    cluster_type = capture_settings(own, interface).get("cluster-type")
    is_chosen = factors["cluster_type"] or tuning.engine.workers or tuning.factors["cluster_type"] != "cluster_flow"
    is_on_nic = not SETUPS[factors["setup"]].macvtap and generator_of(factors).uses_cable
    if cluster_type in OWN_CLUSTER_TYPES and is_on_nic and not is_chosen:
        threads = tuning.factors["capture_threads"] or own_threads(own, interface)
        with contextlib.suppress(InputError):
            chosen = {**factors, "cluster_type": cluster_type, "capture_threads": threads}
            return plan_tuning(factors["tuning"], chosen, host, profiles)
    return tuning


def capture_filters(factors: Mapping[str, Any], own: str, tuning: TuningPlan) -> dict[str, str]:
    """The BPF filters for the template. Ours keeps out frames that the sender did not send."""
    if own and tuning.engine.ebpf_filter:
        raise InputError(
            f"{factors['base_config']} has a bpf-filter, and tuning: {factors['tuning']} has an eBPF socket filter. "
            "A socket takes only one. Remove either, or exclude the cell."
        )
    ours = f"ether {'host' if generator_of(factors).ends['two_way'] else 'src'} {SOURCE_MAC}"
    file_filter = "" if generator_of(factors).uses_cable else own
    return {"capture_filter": f"{ours} and ({own})" if own else ours, "file_filter": file_filter}
