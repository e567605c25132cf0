from pathlib import Path

import jinja2
import pytest
from ansible.plugins.filter.core import FilterModule as CoreFilters
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import read_matrix
from ansible_collections.suribench.lab.plugins.plugin_utils.sweep.design import Designer
from ansible_collections.suribench.lab.plugins.plugin_utils.sweep.hosts import Hosts
from ansible_collections.suribench.lab.plugins.plugin_utils.sweep.plan import make_plan
from fake_host import FakeHost

TEMPLATE = Path(__file__).parents[3] / "roles/sweep/templates/suricata.yaml.j2"
PROFILES = {
    "pinned": {"layout": "irq_core"},
    "bold": {"kernel_args": ["mitigations=off"]},
    "pasted": {"config": {"af-packet.copy-iface": "eth0"}},
}


def render(variables):
    environment = jinja2.Environment(trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update({name: CoreFilters().filters()[name] for name in ("to_json", "flatten")})
    return environment.from_string(TEMPLATE.read_text()).render(variables)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Make a fake host with NICs eth1, eth2 ... of one driver, on the NUMA nodes given."""
    monkeypatch.setattr(system, "ROOT", tmp_path)

    def make(model="E5-2680", driver="ixgbe", nodes=(0,), **options):
        host = FakeHost(model, **options)
        monkeypatch.setattr(system, "run", host.run)
        monkeypatch.setattr(system, "installed", lambda program: program in host.programs)
        for number, node in enumerate(nodes, 1):
            host.add_nic(f"eth{number}", driver, node)
        return host

    return make


@pytest.fixture
def design(machine, tmp_path, tmp_path_factory):
    facts = {**machine("E5-2680").describe(), "kernel_args": [], "booted_at": "1", "grub": True}

    def design(version, factors, reboot=False, **host):
        (tmp_path / "m.yml").write_text(f"matrix: {{{factors}}}")
        cache = tmp_path_factory.getbasetemp() / "cache"
        site = {"tuning": "none", "tuning_profiles": PROFILES, "builds": {}, "cache": cache}
        ebpf = not version.startswith("3.")
        build = dict.fromkeys(("binary", "sha256", "profiling", "classification_config", "reference_config"))
        build |= {"version": version, "ebpf": ebpf, "ebpf_files": {"xdp_filter": "/x.bpf"} if ebpf else {}}
        hosts = Hosts("r", "s", {"r": facts | host, "s": facts}, {"package": build}, PROFILES, reboot, False, [])
        return Designer(make_plan(read_matrix(tmp_path / "m.yml"), site), hosts, render).run()

    return design
