"""Share out a host's CPUs among housekeeping, each NIC's IRQs and its workers."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from typing import Any

# A core is its hyperthreads.
Core = tuple[int, ...]

# Fewer workers than this would not show how flows are spread, so a small host shares CPUs instead.
MIN_WORKERS = 2
_CORES_FOR_SECOND_HOUSEKEEPER = 12


@dataclass(frozen=True)
class Share:
    """The CPUs on offer to one NIC, best first: every core's first hyperthread comes before any second one."""

    irqs: list[int]
    workers: list[int]


@dataclass(frozen=True)
class Layout:
    housekeeping: list[int]
    shares: dict[str, Share]
    # SEPTun Mark II found that AMD's workers do better away from the NIC's node, on a socket that has several.
    remote_workers: bool

    @property
    def reserved(self) -> list[int]:
        """The CPUs that do nothing but capture."""
        offered = {cpu for share in self.shares.values() for cpu in share.irqs + share.workers}
        return sorted(offered - set(self.housekeeping))


def lay_out(host: Mapping[str, Any], irq_core: bool) -> Layout:
    """With `irq_core`, one core of each NIC serves its IRQs alone; otherwise each worker serves its own queue's."""
    housekeeping: list[Core] = []
    free: dict[int, list[Core]] = {}
    for node, cores in _cores_by_node(host).items():
        kept = 2 if len(cores) >= _CORES_FOR_SECOND_HOUSEKEEPER else 1
        housekeeping += cores[:kept]
        free[node] = cores[kept:]
    # Firmware may name no node for a NIC, or one without CPUs.
    homes = {nic["name"]: nic["node"] if nic["node"] in free else min(free) for nic in host["nics"]}
    far = _far_cores(host, free, homes)
    remote = host["vendor"] == "AuthenticAMD" and not irq_core and min(map(len, far.values())) >= MIN_WORKERS
    everything = housekeeping + [core for cores in free.values() for core in cores]
    shares = {}
    for name, node in homes.items():
        near = _part(free[node], name, [other for other in homes if homes[other] == node])
        if remote:
            shares[name] = Share(_threads(near or housekeeping), _threads(far[name]))
        elif irq_core and len(_threads(near[1:])) >= MIN_WORKERS:
            shares[name] = Share([near[0][0]], _threads(near[1:]))
        else:
            workers = _threads(near)
            if len(workers) < MIN_WORKERS:
                workers += [cpu for cpu in _threads(everything) if cpu not in workers][: MIN_WORKERS - len(workers)]
            shares[name] = Share([housekeeping[0][0]] if irq_core else workers, workers)
    return Layout(sorted(_threads(housekeeping)), shares, remote)


def take(offer: list[int], count: int) -> list[int]:
    """Return the best CPUs in rising order, as Suricata hands them out, going round again if there are too few."""
    return list(islice(cycle(sorted(offer[:count])), count))


def take_by_remainder(offer: list[int], count: int) -> list[int] | None:
    """Return a CPU for each worker under cluster_cpu, where worker N gets the CPUs whose number modulo count is N."""
    best = {cpu % count: cpu for cpu in reversed(offer)}
    return [best[worker] for worker in range(count)] if len(best) == count else None


def _cores_by_node(host: Mapping[str, Any]) -> dict[int, list[Core]]:
    cores: dict[int, set[Core]] = defaultdict(set)
    for cpu in host["cpus"]:
        cores[cpu["node"]].add(tuple(cpu["siblings"]))
    return {node: sorted(cores[node]) for node in sorted(cores)}


def _far_cores(host: Mapping[str, Any], free: dict[int, list[Core]], homes: dict[str, int]) -> dict[str, list[Core]]:
    """Each NIC's part of those nodes of its own socket that have no test NIC."""
    socket = {cpu["node"]: cpu["package"] for cpu in host["cpus"]}
    far = {}
    for name, home in homes.items():
        nodes = [node for node in free if node not in homes.values() and socket[node] == socket[home]]
        rivals = [other for other in homes if socket[homes[other]] == socket[home]]
        far[name] = _part([core for node in nodes for core in free[node]], name, rivals)
    return far


def _part(cores: list[Core], name: str, names: list[str]) -> list[Core]:
    size = len(cores) // len(names)
    return cores[names.index(name) * size :][:size]


def _threads(cores: list[Core]) -> list[int]:
    return [cpu for rank in zip_longest(*cores) for cpu in rank if cpu is not None]
