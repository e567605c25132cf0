"""The roles in someone else's playbook, and the privacy of the lab."""

import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from lab_privacy import assert_apart_from_this_machine, assert_keys_are_private
from labs import PLAYBOOK, ROOT, Run

pytestmark = pytest.mark.shares_machine

ODD = """Größe, "a" 'b' $(echo c) {{ 1 + 1 }} 5%"""
ODD_INTERFACE = """é'"$(id){{1}}"""
RULE = 'alert tcp any any -> any any (msg:"{}"; sid:{};)\n'
BACKPORTS = "/etc/apt/sources.list.d/suribench-backports.sources"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Their project, with the collection and the cache beside the playbook."""
    folder = tmp_path_factory.mktemp("foreign") / ODD
    for part in ("analysis", "files", "meta", "plugins", "roles"):
        shutil.copytree(ROOT / part, folder / "collections/ansible_collections/suribench/lab" / part)
    shutil.copy(Path(__file__).with_name("foreign") / "site.yml", folder)
    (folder / f"{ODD}.tar").touch()
    (folder / f"{ODD}.rules").write_text(RULE.format("first", 1) + RULE.format("second", 2))
    return folder


def play(folder, host):
    done = subprocess.run(
        [PLAYBOOK, "-i", "hosts.yml", "-e", "@odd.yml", "--limit", host, "site.yml"],
        check=False,
        cwd=folder,
        env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "ANSIBLE_NOCOLOR": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return Run(done.returncode, done.stdout + done.stderr)


@pytest.fixture(scope="session")
def seen(lab, folder):
    """The runs of their playbook, and the hosts just after them."""
    access = f"/var/lib/suribench-labs/{lab.name}/access"
    hosts = {"alpha": lab.receiver, "beta": lab.sender, "gamma": lab.sender}
    inventory = {
        "hosts": {name: {"ansible_host": host} for name, host in hosts.items()},
        "vars": {
            "ansible_ssh_common_args": f"-F {access}/ssh_config",
            "ansible_control_path_dir": access,
            "ansible_pipelining": True,
            "ansible_python_interpreter": "/usr/bin/python3",
        },
    }
    (folder / "hosts.yml").write_text(yaml.safe_dump({"theirs": inventory}))
    (folder / "odd.yml").write_text(f"odd: !unsafe |-\n  {ODD}\nodd_interface: !unsafe |-\n  {ODD_INTERFACE}\n")
    lab.ssh(lab.sender, f"ip link add {shlex.quote(ODD_INTERFACE)} type veth peer name spare; touch {BACKPORTS}")
    # Another test may have had real filters installed.
    lab.ssh(lab.receiver, "rm -rf /opt/suribench/ebpf")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(partial(play, folder), hosts))
    seen = SimpleNamespace(
        runs=runs,
        filters=lab.ssh(lab.receiver, "cat /opt/suribench/ebpf/*/*/lb.bpf", check=False),
        odd_link=lab.ssh(lab.sender, f"ip link show {shlex.quote(ODD_INTERFACE)}"),
        sources=lab.ssh(lab.sender, "ls /etc/apt/sources.list.d"),
        tunnels=lab.ssh(lab.receiver, "ss -Hltn sport = 10800"),
    )
    lab.ssh(
        lab.sender, f"ip link delete spare; rm -f {BACKPORTS}; cd /var/lib/suribench; rm -rf compile originals/*id*"
    )
    lab.ssh(lab.receiver, "rm -rf /opt/suribench/ebpf")
    return seen


def test_the_roles_need_nothing_but_their_options(seen):
    for run in seen.runs:
        run.succeeded()


def test_a_tarball_of_an_odd_name_is_found_beside_the_inventory(seen):
    assert "rescued=1" in seen.runs[1].succeeded().output


def test_provisioning_mends_a_damaged_filter(seen):
    assert set(seen.filters.split()) == {"whole"}


def test_an_odd_interface_name_stays_text(seen):
    assert "PROMISC" in seen.odd_link


def test_odd_paths_on_the_controller_stay_text(seen, folder):
    (rules,) = folder.glob("cache/suribench/suricata-update/*/suricata.rules")
    assert [line.startswith("#") for line in rules.read_text().splitlines()] == [False, True]


def test_a_restore_removes_our_backports(seen):
    assert "suribench" not in seen.sources


def test_the_labs_keys_are_its_own_and_private(lab):
    assert_keys_are_private(lab)


def test_the_lab_listens_on_no_address_of_this_machine(lab):
    assert_apart_from_this_machine("cgroup", f"suribench-{lab.name}-")


def test_no_other_host_can_enter_apts_tunnel(seen):
    assert [line.split()[3] for line in seen.tunnels.splitlines()] == ["127.0.0.1:10800"]
