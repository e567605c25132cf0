"""Turn a tuning, a cell's overrides and a host's description into settings for the host and the engine."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils.cpu_lists import format_cpu_list
from ..errors import InputError
from . import nics, xdp
from .layout import Layout, lay_out, take_by_remainder
from .memory import scale_config
from .profiles import Tuning, load_tuning

FACTORS = ("xdp", "cluster_type", "rss_key", "rss_queues", "nic_ring", "capture_threads")
# With fewer CPUs, isolation would leave only one for everything else.
_CPUS_FOR_ISOLATION = 8
_BYPASSING_SOCKET_FILTER = "bypass_filter.bpf"


@dataclass(frozen=True)
class EnginePlan:
    """What Suricata must be told. CPU lists are empty where nothing is pinned."""

    # For each NIC, the CPU of its capture thread N. Suricata hands out one set in rising order, and that differs
    # with several NICs and under cluster_cpu: pin each thread once it has started.
    workers: dict[str, list[int]]
    # Where autofp's workers go, apart from its capture threads if the host has CPUs left.
    autofp_workers: list[int]
    management: list[int]
    xdp: str
    cpu_redirect: dict[str, list[int]]  # For each NIC, af-packet's xdp-cpu-redirect.
    bypass: bool  # af-packet's bypass.
    # The name of one of the build's own filters, or a path on the receiver.
    ebpf_filter: str | None
    ebpf_lb: str | None
    config: dict[str, Any]  # Dotted keys, as in a matrix. The cell's own config.KEY goes on top.


@dataclass(frozen=True)
class TuningPlan:
    # The values in force. Counts are per NIC. None: the NIC has no such thing, or the threads are the caller's choice.
    factors: dict[str, Any]
    host: dict[str, Any]  # For apply_host, drift and module host_tuning.
    engine: EnginePlan
    kernel_args: list[str]
    isolation: list[str]  # The optional part of kernel_args, isolcpus first.
    not_applied: list[str]  # apply_host adds those that the host refuses when asked.


def plan_tuning(
    name_of_tuning: str,
    overrides: Mapping[str, Any],
    host_info: Mapping[str, Any],
    user_profiles: Mapping[str, Any] | None = None,
) -> TuningPlan:
    """Plan for every NIC in `host_info`, or raise InputError naming what the host lacks.

    `overrides` may be a whole cell: FACTORS and `runmode` are read from it, and None means the tuning's value.
    """
    chosen = {factor: overrides[factor] for factor in FACTORS if overrides.get(factor) is not None}
    tuning = replace(load_tuning(name_of_tuning, user_profiles), **chosen)
    try:
        return _plan(tuning, chosen, overrides.get("runmode") or "workers", host_info)
    except InputError as error:
        cell = "".join(f", {factor}: {value}" for factor, value in chosen.items())
        raise InputError(f"The host cannot run tuning: {name_of_tuning}{cell} because {error}") from error


def _plan(tuning: Tuning, chosen: Mapping[str, Any], runmode: str, host: Mapping[str, Any]) -> TuningPlan:
    if tuning.cluster_type == "cluster_ebpf":
        tuning = replace(tuning, ebpf_lb=tuning.ebpf_lb or "lb.bpf")
    else:
        tuning = replace(tuning, ebpf_lb=None)
    _require(tuning, host)
    layout = None if tuning.layout == "none" else lay_out(host, irq_core=tuning.layout == "irq_core")
    if layout and layout.remote_workers and tuning.cluster_type == "cluster_qm" and "cluster_type" not in chosen:
        tuning = replace(tuning, cluster_type="cluster_flow")
    if runmode == "single":
        tuning = replace(tuning, capture_threads=1)
    tuning = _settle_counts(tuning, host, layout)
    plans = {
        nic["name"]: nics.plan_nic(tuning, nic, layout.shares[nic["name"]] if layout else None, "nic_ring" in chosen)
        for nic in host["nics"]
    }
    knobs, lacking = _kernel_knobs(tuning, host)
    isolation = _isolation(layout, host) if tuning.isolate else []
    if tuning.isolate and not isolation:
        lacking.append(f"CPU isolation: it needs pinned workers and {_CPUS_FOR_ISOLATION} CPUs")
    kernel_args = [*isolation, *tuning.kernel_args]
    engine = _engine(tuning, runmode, host, layout, {name: plan.workers for name, plan in plans.items()})
    return TuningPlan(
        factors=_factors(tuning, host["nics"][0], plans[host["nics"][0]["name"]]),
        host={
            "nics": [plan.options for plan in plans.values()],
            **knobs,
            "kernel_args": kernel_args,
        },
        engine=engine,
        kernel_args=kernel_args,
        isolation=isolation,
        not_applied=[*(note for plan in plans.values() for note in plan.not_applied), *lacking, *_sharing(engine)],
    )


def _require(tuning: Tuning, host: Mapping[str, Any]) -> None:
    if not host["nics"]:
        raise InputError("it has no test interface. Name one in the inventory.")
    if not host["ethtool"] and tuning != Tuning():
        raise InputError("ethtool is not installed on it. Run playbooks/provision.yml.")
    for nic in host["nics"]:
        nics.require_rss(tuning, nic)
    if tuning.layout != "none":
        if host["is_container"]:
            raise InputError(
                "it is a container, and pinning IRQs would change the machine that runs it. "
                "Use the Vagrant lab or real hardware."
            )
        for nic in host["nics"]:
            if not nic["abilities"]["irqs"]:
                raise InputError(f"{nic['name']} ({nic['driver']}) has no IRQs to pin. Name a physical interface.")
    elif tuning.cpu_redirect:
        raise InputError("cpu_redirect needs pinned workers. Give the tuning `layout: irq_core`.")
    xdp.require_xdp(tuning, host)


def _settle_counts(tuning: Tuning, host: Mapping[str, Any], layout: Layout | None) -> Tuning:
    """Fill in the queues and threads that nobody chose. Every NIC gets the same, so that one label fits them all."""
    queues, threads = tuning.rss_queues, tuning.capture_threads
    by_queue = tuning.cluster_type == "cluster_qm"
    limit = min(nics.queue_limit(nic) for nic in host["nics"])
    if not layout:
        if by_queue and not threads:
            threads = queues or min(limit, *(nics.as_found(nic)["rss_queues"] or 1 for nic in host["nics"]))
        return replace(tuning, capture_threads=threads)
    shares = layout.shares.values()
    offers = [nics.usable_workers(tuning, share) for share in shares]
    most = max(1, min(map(len, offers)))
    if not threads and tuning.cluster_type == "cluster_cpu":
        most = most if tuning.cpu_redirect else min(most, queues or limit)
        fitting = (count for count in range(most, 0, -1) if all(take_by_remainder(offer, count) for offer in offers))
        threads = next(fitting, 1)
    if not queues:
        irq_cpus = min(len(share.irqs) for share in shares)
        queues = min(limit, threads or irq_cpus) if by_queue else min(limit, irq_cpus, threads or irq_cpus)
    if not threads:
        # A worker for each queue also where the cluster type does not need it, so that the two can be compared.
        per_queue = by_queue or (
            tuning.layout == "irq_per_worker" and not layout.remote_workers and not tuning.rss_queues
        )
        threads = queues if per_queue else most
    return replace(tuning, rss_queues=queues, capture_threads=threads)


def _kernel_knobs(tuning: Tuning, host: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    knobs: dict[str, Any] = {} if tuning.layout == "none" else {"irqbalance": False}
    lacking = []
    for knob, value, possible in (
        ("governor", tuning.governor, tuning.governor in host["governors"]),
        ("max_cstate", tuning.max_cstate, host["idle_states"] > 0),
    ):
        if value is not None and possible and not host["is_container"]:
            knobs[knob] = value
        elif value is not None:
            lacking.append(f"{knob} {value}: the host {'is a container' if host['is_container'] else 'lacks it'}")
    return knobs, lacking


def _isolation(layout: Layout | None, host: Mapping[str, Any]) -> list[str]:
    """The isolation arguments. They ignore a cell's queues and threads, so that those can vary without a reboot."""
    if not layout or not layout.reserved or len(host["cpus"]) < _CPUS_FOR_ISOLATION or host["is_container"]:
        return []
    reserved = format_cpu_list(layout.reserved)
    others = format_cpu_list({cpu["id"] for cpu in host["cpus"]} - set(layout.reserved))
    return [f"isolcpus={reserved}", f"nohz_full={reserved}", f"rcu_nocbs={reserved}", f"irqaffinity={others}"]


def _engine(
    tuning: Tuning, runmode: str, host: Mapping[str, Any], layout: Layout | None, workers: dict[str, list[int]]
) -> EnginePlan:
    threads = (tuning.capture_threads or len(host["cpus"])) * len(host["nics"])
    config = scale_config(tuning.scaled_config, host["memory_mib"], threads, max(nic["mtu"] for nic in host["nics"]))
    bypass = tuning.xdp != "none" or (tuning.ebpf_filter or "").endswith(_BYPASSING_SOCKET_FILTER)
    if bypass:
        config["stream.bypass"] = True  # Without this setting, no flow is ever handed to the filter.
    if tuning.xdp == "hw":
        config["af-packet.use-percpu-hash"] = False
    config.update(tuning.config)
    if runmode != "workers" and config.get("af-packet.tpacket-v3"):
        config["af-packet.tpacket-v3"] = False  # It works in no other runmode.
        config.pop("af-packet.block-size", None)
    offered = {cpu for share in layout.shares.values() for cpu in share.workers} if layout else set()
    return EnginePlan(
        workers=workers if layout else {},
        autofp_workers=sorted(offered.difference(*workers.values()) or offered),
        management=layout.housekeeping if layout else [],
        xdp=tuning.xdp,
        cpu_redirect={name: sorted(set(cpus)) for name, cpus in workers.items()} if tuning.cpu_redirect else {},
        bypass=bypass,
        ebpf_filter=tuning.ebpf_filter,
        ebpf_lb=tuning.ebpf_lb,
        config={key: value for key, value in config.items() if value is not None},
    )


def _factors(tuning: Tuning, nic: Mapping[str, Any], plan: nics.NicPlan) -> dict[str, Any]:
    found = nics.as_found(nic)
    return {
        **{factor: getattr(tuning, factor) or found.get(factor) for factor in FACTORS},
        "nic_ring": plan.options.get("ring") or found["nic_ring"],
    }


def _sharing(engine: EnginePlan) -> list[str]:
    workers = [cpu for cpus in engine.workers.values() for cpu in cpus]
    notes = []
    if shared := set(workers) & set(engine.management):
        notes.append(f"housekeeping core: the host is small, so a worker shares CPU {format_cpu_list(shared)}")
    if len(set(workers)) < len(workers):
        notes.append(f"a CPU for each worker: {len(workers)} workers share {len(set(workers))} CPUs")
    return notes
