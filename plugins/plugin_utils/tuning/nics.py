"""Plan one NIC: its queues, RSS and ring, and the CPUs of its IRQs and workers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils.nic import is_symmetric
from ..errors import InputError
from .layout import Share, take, take_by_remainder
from .profiles import Tuning
from .xdp import REDIRECT_CPUS

# ixgbe spreads over fewer queues than it offers. The size of its table tells an X550 from older cards.
_IXGBE_X550_TABLE = 512
# So does i40e on a large host, and it tells its limit only to the kernel's log.
_I40E_QUEUES = 64


@dataclass(frozen=True)
class NicPlan:
    options: dict[str, Any]  # An entry of the host's `nics`.
    workers: list[int]
    not_applied: list[str]


def require_rss(tuning: Tuning, nic: Mapping[str, Any]) -> None:
    """Raise InputError, with the end of a sentence that begins "... because", unless the NIC has the RSS needed."""
    about = f"{nic['name']}, driver {nic['driver']}"
    spreads = tuning.cluster_type == "cluster_qm" or (tuning.rss_queues or 1) > 1
    if (spreads or tuning.rss_key == "symmetric") and not nic["abilities"]["rss_table_size"]:
        raise InputError(f"its NIC has no RSS ({about}). Use the Vagrant lab, or hardware with RSS.")
    if tuning.rss_key == "symmetric" and not nic["abilities"]["rss_key_bytes"]:
        raise InputError(f"its NIC's RSS key cannot be set ({about}). Use tuning: cpumap or septun1.")


def queue_limit(nic: Mapping[str, Any]) -> int:
    """Return how many queues RSS can spread over."""
    abilities = nic["abilities"]
    limit = min(abilities["max_queues"], abilities["rss_table_size"]) or 1
    if nic["driver"] == "ixgbe":
        return min(limit, 63 if abilities["rss_table_size"] >= _IXGBE_X550_TABLE else 16)
    return min(limit, _I40E_QUEUES) if nic["driver"] == "i40e" else limit


def as_found(nic: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of the NIC's factors where a tuning leaves them alone."""
    settings = {**nic["settings"], **nic["originals"]}
    key = settings.get("rss_key")
    return {
        "rss_key": key and ("symmetric" if nic["abilities"]["always_symmetric"] or is_symmetric(key) else "driver"),
        "rss_queues": settings.get("queues.combined") or settings.get("queues.rx"),
        "nic_ring": settings.get("ring.rx"),
    }


def usable_workers(tuning: Tuning, share: Share) -> list[int]:
    return [cpu for cpu in share.workers if cpu < REDIRECT_CPUS or not tuning.cpu_redirect]


def plan_nic(tuning: Tuning, nic: Mapping[str, Any], share: Share | None, ring_is_essential: bool) -> NicPlan:
    """Plan for a tuning whose counts are settled. Without a share of the CPUs, nothing is pinned."""
    name = nic["name"]
    if (tuning.rss_queues or 1) > queue_limit(nic):
        raise InputError(f"{name} spreads over at most {queue_limit(nic)} queues. Lower rss_queues.")
    queues = tuning.rss_queues or min(as_found(nic)["rss_queues"] or 1, queue_limit(nic))
    if tuning.cluster_type == "cluster_qm" and (tuning.capture_threads or 1) > queues:
        raise InputError(
            f"cluster_qm would feed only {queues} of the {tuning.capture_threads} capture threads on {name}, "
            "one for each queue. Lower capture_threads, or use cluster_flow."
        )
    optional, not_applied = _optional_values(tuning, nic, ring_is_essential)
    options = {"name": name, "queues": tuning.rss_queues, **optional}
    if nic["abilities"]["rss_key_bytes"]:
        options["rss_key"] = tuning.rss_key
    if tuning.rss_key == "driver" and nic["abilities"]["always_symmetric"]:
        not_applied.append(f"{name} rss_key: the NIC hashes symmetrically with any key, the driver's too")
    workers = []
    if share:
        workers = _workers(tuning, share)
        options["irq_cpus"] = _irq_cpus(tuning, share, workers, queues)
        fed = {cpu % len(workers) for cpu in options["irq_cpus"]}
        if tuning.cluster_type == "cluster_cpu" and not tuning.cpu_redirect and len(fed) < len(workers):
            raise InputError(
                f"cluster_cpu would feed only {len(fed)} of the {len(workers)} capture threads on {name}, "
                "by the CPUs of its IRQs. Use cluster_flow, or tuning: cpumap."
            )
    return NicPlan({key: value for key, value in options.items() if value is not None}, workers, not_applied)


def _irq_cpus(tuning: Tuning, share: Share, workers: list[int], queues: int) -> list[int]:
    if share.irqs == share.workers and tuning.cluster_type == "cluster_qm":
        # The kernel marks a packet with its queue plus one, and gives it to that socket, modulo the sockets.
        return [workers[(queue + 1) % len(workers)] for queue in range(queues)]
    return workers[:queues] if share.irqs == share.workers and queues <= len(workers) else take(share.irqs, queues)


def _workers(tuning: Tuning, share: Share) -> list[int]:
    count = tuning.capture_threads or 1
    offer = usable_workers(tuning, share)
    workers = take_by_remainder(offer, count) if tuning.cluster_type == "cluster_cpu" else take(offer, count)
    if not workers:
        raise InputError(
            f"the CPUs beside its NIC cannot feed {count} capture threads under {tuning.cluster_type}. "
            "Lower capture_threads, or leave it to the tuning."
        )
    return workers


def _optional_values(tuning: Tuning, nic: Mapping[str, Any], ring_is_essential: bool) -> tuple[dict, list[str]]:
    largest_ring = nic["abilities"]["max_ring"]
    if ring_is_essential and (tuning.nic_ring or 0) > largest_ring:
        limit = f"holds at most {largest_ring} descriptors" if largest_ring else "cannot be set"
        raise InputError(f"the ring of {nic['name']} {limit}. Lower or remove nic_ring.")
    options: dict[str, Any] = {"optional": ["hash_fields", "coalescing", *([] if ring_is_essential else ["ring"])]}
    not_applied = []
    for option, value, possible in (
        ("ring", tuning.nic_ring, (tuning.nic_ring or 0) <= largest_ring),
        ("hash_fields", tuning.hash_fields, "hash_fields.tcp4" in nic["settings"]),
        ("coalescing", tuning.coalescing, "coalescing.rx-usecs" in nic["settings"]),
    ):
        if possible:
            options[option] = value
        elif value:
            not_applied.append(f"{nic['name']} {option}: the NIC does not offer {value}")
    return options, not_applied
