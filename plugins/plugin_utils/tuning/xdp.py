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
# In driver mode, a frame and the driver's own data share one page of 4,096 bytes.
_MAX_DRIVER_MTU = 3506


def oldest_kernel(tuning: Tuning, host: Mapping[str, Any]) -> str | None:
    """Return the oldest kernel on which this host's drivers can do a tuning's XDP, or None if it uses none."""
    if tuning.xdp == "none":
        return None
    needs = [_BYPASS_SINCE]
    if tuning.cpu_redirect:
        needs.append(_REDIRECT_SINCE.get(tuning.xdp, _BYPASS_SINCE))
    if tuning.xdp == "driver":
        needs += [_DRIVER_SINCE.get(nic["driver"], _BYPASS_SINCE) for nic in host["nics"]]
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
    for nic in host["nics"]:
        about = f"{nic['name']} ({nic['driver']})"
        if tuning.xdp == "hw" and nic["driver"] not in _OFFLOADING:
            raise InputError(f"{about} cannot run XDP in hardware; Netronome's cards can. Use xdp: driver.")
        if tuning.xdp == "driver" and nic["driver"] in _WITHOUT_XDP:
            raise InputError(f"the driver of {about} has no XDP. Use xdp: soft.")
        if tuning.xdp == "driver" and nic["mtu"] > _MAX_DRIVER_MTU:
            raise InputError(f"the MTU of {about}, {nic['mtu']}, is too large for XDP. Lower it, or use xdp: soft.")
    oldest = oldest_kernel(tuning, host)
    if oldest and version(host["kernel"]) < version(oldest):
        raise InputError(
            f"xdp: {tuning.xdp} needs Linux {oldest} here, and it runs {host['kernel']}. "
            "Run playbooks/provision.yml with this tuning to install a newer kernel."
        )
