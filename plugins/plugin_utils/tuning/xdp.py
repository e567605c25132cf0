"""Which kernels and drivers can run which XDP mode."""

from collections.abc import Mapping
from typing import Any

from ...module_utils.kernel.packages import version
from ..errors import InputError
from .profiles import Tuning

# The oldest kernel that SEPTun Mark II ran the bypass filter on.
_BYPASS_SINCE = "4.13"
_REDIRECT_SINCE = {"driver": "4.15", "soft": "5.15"}
# In-tree drivers that gained XDP later than that. An unknown driver gets its chance, and the trial reads the mode back.
_DRIVER_SINCE = {
    "ixgbevf": "4.17",
    "veth": "4.19",
    "ice": "5.5",
    "sfc": "5.5",
    "ena": "5.6",
    "hv_netvsc": "5.6",
    "igb": "5.10",
    "igc": "5.13",
    "atlantic": "5.19",
    "vmxnet3": "6.6",
}
_WITHOUT_XDP = ("e1000", "e1000e", "igbvf", "tg3", "bnx2", "bnx2x", "be2net", "r8169", "8139cp", "pcnet32", "macvlan")
_OFFLOADING = ("nfp",)
# In driver mode, a frame must fit one buffer: 3,072 bytes on Intel's cards, and elsewhere what a page has left.
_MAX_MTU = {"ixgbe": 3050, "i40e": 3046, "ice": 3046, "igb": 3046, "mlx5_core": 3498, "bnxt_en": 3502}
_USUAL_MAX_MTU = 3506
# ixgbe has 64 queues for XDP, and needs one for each possible CPU. Since Linux 5.16, two CPUs can share one.
_IXGBE_XDP_QUEUES, _IXGBE_SHARES_SINCE = 64, "5.16"
# The size of the CPU map in our XDP filter.
REDIRECT_CPUS = 256


def oldest_kernel(tuning: Tuning, host: Mapping[str, Any]) -> str | None:
    """Return the oldest kernel on which this host's drivers can do a tuning's XDP, or None if it uses none."""
    if tuning.xdp == "none":
        return None
    needs = [_BYPASS_SINCE]
    if tuning.cpu_redirect:
        needs.append(_REDIRECT_SINCE.get(tuning.xdp, _BYPASS_SINCE))
    if tuning.xdp == "driver":
        needs += [_DRIVER_SINCE.get(nic["driver"], _BYPASS_SINCE) for nic in host["nics"]]
        if host["possible_cpus"] > _IXGBE_XDP_QUEUES and any(nic["driver"] == "ixgbe" for nic in host["nics"]):
            needs.append(_IXGBE_SHARES_SINCE)
    return max(needs, key=version)


def require_xdp(tuning: Tuning, host: Mapping[str, Any]) -> None:
    """Raise InputError, with the end of a sentence that begins "... because", unless the host can load the filters."""
    if tuning.cpu_redirect and tuning.xdp not in _REDIRECT_SINCE:
        raise InputError(f"CPU redirect needs xdp: driver or soft, not {tuning.xdp}. Exclude that cell.")
    if tuning.xdp != "none" and tuning.ebpf_lb:
        raise InputError("Suricata cannot load an XDP filter beside the load balancer of cluster_ebpf. Set xdp: none.")
    if (tuning.xdp != "none" or tuning.ebpf_filter or tuning.ebpf_lb) and not host["can_load_bpf"]:
        raise InputError(
            "it withholds CAP_SYS_RESOURCE, which Suricata needs to load an XDP or eBPF filter. "
            "Use the Vagrant lab or real hardware."
        )
    if tuning.xdp in _REDIRECT_SINCE and host["kernel_max_cpus"] < REDIRECT_CPUS:
        raise InputError(
            f"its kernel was built for {host['kernel_max_cpus']} CPUs, and the XDP filter needs one for "
            f"{REDIRECT_CPUS}. Boot the distribution's generic kernel."
        )
    for nic in host["nics"]:
        about = f"{nic['name']} ({nic['driver']})"
        if tuning.xdp == "hw" and nic["driver"] not in _OFFLOADING:
            raise InputError(f"{about} cannot run XDP in hardware; Netronome's cards can. Use xdp: driver.")
        if tuning.xdp == "driver":
            _require_driver_mode(nic, about, host)
    oldest = oldest_kernel(tuning, host)
    if oldest and version(host["kernel"]) < version(oldest):
        raise InputError(
            f"xdp: {tuning.xdp} needs Linux {oldest} here, and it runs {host['kernel']}. "
            "Run playbooks/provision.yml with this tuning to install a newer kernel."
        )


def _require_driver_mode(nic: Mapping[str, Any], about: str, host: Mapping[str, Any]) -> None:
    if nic["driver"] in _WITHOUT_XDP:
        raise InputError(f"the driver of {about} has no XDP. Use xdp: soft.")
    if nic["mtu"] > (largest := _MAX_MTU.get(nic["driver"], _USUAL_MAX_MTU)):
        raise InputError(
            f"the MTU of {about}, {nic['mtu']}, is too large for XDP. Lower it to {largest}, or use xdp: soft."
        )
    if nic["driver"] == "ixgbe" and host["possible_cpus"] > (most := 2 * _IXGBE_XDP_QUEUES):
        raise InputError(
            f"{about} has XDP for at most {most} possible CPUs, and the kernel counts {host['possible_cpus']}. "
            f"Use xdp: soft, or boot the host with nr_cpus={min(most, len(host['cpus']))}."
        )
