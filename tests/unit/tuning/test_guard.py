"""The guard against real interfaces, in a network namespace that leads nowhere."""

import os
import subprocess
import sys

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"] if os.geteuid() else ["unshare", "--net", "--mount"]
LINKS = """
mount -t sysfs sysfs /sys
for n in a b c; do ip link add ${n}0 up type veth peer name ${n}1; ip link set ${n}1 up; done
ip link set lo up
ip address add 198.18.1.1/24 dev a0
ip address add 198.18.2.1/24 dev b0
"""
ASK = """
from ansible_collections.suribench.lab.plugins.module_utils.guard import HostError, refuse_unsafe
for name in ("a0", "b0", "c0", "c9", "lo"):
    try:
        refuse_unsafe(name)
    except HostError as error:
        print(name, error)
"""
BRIDGE = "ip link add br0 type bridge; ip link set c0 master br0; ip link set br0 up; "


def refusals(setup="", ssh=""):
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("this user may not make namespaces")
    # As under sudo, only a process further up has SSH_CONNECTION.
    script = f'{LINKS}{setup}\nenv -u SSH_CONNECTION "$0" -c "$1"\ntrue'
    environment = {"PATH": f"{os.environ['PATH']}:/usr/sbin", "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [*UNSHARE, "sh", "-ec", script, sys.executable, ASK]
    output = subprocess.check_output(command, env={**environment, "SSH_CONNECTION": ssh}, text=True)
    return dict(line.split(" ", 1) for line in output.splitlines())


def test_only_missing_and_loopback_interfaces_are_refused_on_an_idle_host():
    refused = refusals()
    assert list(refused) == ["c9", "lo"]
    assert "it has a0, a1, b0, b1, c0, c1" in refused["c9"]


@pytest.mark.parametrize(
    ("setup", "names"),
    [
        ("ip route add default via 198.18.1.2", ["a0"]),
        ("ip route add default via 198.18.2.2 table 7", ["b0"]),
        ("ip route add default nexthop via 198.18.1.2 nexthop via 198.18.2.2", ["a0", "b0"]),
        ("ip -6 route add default dev c0", ["c0"]),
        (BRIDGE + "ip route add default dev br0", ["c0"]),
        (BRIDGE + "ip link add m0 link br0 up type macvlan; ip route add default dev m0", ["c0"]),
    ],
)
def test_a_default_route_is_protected(setup, names):
    assert [name for name, reason in refusals(setup).items() if "a default route" in reason] == names


@pytest.mark.parametrize(
    ("setup", "ssh", "names"),
    [
        ("", "198.18.1.2 50000 198.18.1.1 22", ["a0"]),
        ("", "198.18.1.1 50000 198.18.1.1 22", ["a0"]),
        ("", "::ffff:198.18.2.2 50000 ::ffff:198.18.1.1 22", ["a0", "b0"]),
        (BRIDGE + "ip address add 198.18.3.1/24 dev br0", "198.18.3.2 50000 198.18.3.1 22", ["c0"]),
        ("ip address add fe80::1/64 dev c0 nodad", "fe80::2%c0 50000 fe80::1%c0 22", ["c0"]),
    ],
)
def test_the_ssh_connection_is_protected(setup, ssh, names):
    assert [name for name, reason in refusals(setup, ssh).items() if "the SSH connection" in reason] == names


@pytest.mark.parametrize(
    ("setup", "names"),
    [
        ("ip address add 192.0.2.1/24 dev b0", ["b0"]),
        (BRIDGE + "ip address add 2001:db8::1/64 dev br0 nodad", ["c0"]),
        ("ip address add fe80::1/64 dev c0 nodad", []),
    ],
)
def test_an_interface_on_another_network_is_protected(setup, names):
    assert [name for name, reason in refusals(setup).items() if "the address" in reason] == names
