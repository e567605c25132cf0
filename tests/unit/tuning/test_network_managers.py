"""A test interface on which something else would send is refused."""

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.network_managers import refuse_managed

NETPLAN, OWN = "/run/systemd/network/10-netplan-eth1.network", "/etc/systemd/network/20-lab.network"
SILENT = "[Network]\nLinkLocalAddressing=no\n"


@pytest.fixture
def host(machine):
    host = machine("2 vCPUs")
    host.services["systemd-networkd"] = {"ActiveState": "active"}
    return host


def manage(host, file, text):
    host.put("/run/systemd/netif/links/2", f"ADMIN_STATE=configuring\nNETWORK_FILE={file}")
    host.put(file, f"[Match]\nName=eth1\n\n{text}")


@pytest.mark.parametrize(
    ("file", "text", "remedy"),
    [
        (NETPLAN, f"{SILENT}DHCP=ipv4", "netplan apply"),
        (NETPLAN, "[Network]\nLinkLocalAddressing=ipv6", "netplan apply"),
        (OWN, "[Network]", "Unmanaged=yes"),
    ],
)
def test_networkd_would_send_dhcp_or_ipv6(host, file, text, remedy):
    manage(host, file, text)
    with pytest.raises(HostError, match=f"manages eth1 by {file}.*{remedy}"):
        refuse_managed("eth1")
    host.services["systemd-networkd"]["ActiveState"] = "inactive"
    refuse_managed("eth1")


def test_networkd_may_keep_it_up_and_silent_unless_a_drop_in_says_otherwise(host):
    manage(host, OWN, SILENT)
    refuse_managed("eth1")
    host.put(f"{OWN}.d/dhcp.conf", "[Network]\nDHCP = yes")
    with pytest.raises(HostError, match="networkd manages"):
        refuse_managed("eth1")


def test_network_manager_must_have_let_go(host):
    host.programs.add("nmcli")
    refuse_managed("eth1")
    host.nics["eth1"].nm_state = "30 (disconnected)"
    with pytest.raises(HostError, match="unmanaged-devices=interface-name:eth1"):
        refuse_managed("eth1")
