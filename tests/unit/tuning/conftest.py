from pathlib import Path

import jinja2
import pytest
from ansible.plugins.filter.core import FilterModule as CoreFilters
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.plugin_utils.design.design import Design, fit
from ansible_collections.suribench.lab.plugins.plugin_utils.design.hosts import Hosts
from ansible_collections.suribench.lab.plugins.plugin_utils.design.plan import Site, make_plan
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import read_matrix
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
def grow():
    """Add cells to a design, as a campaign does in mid-run."""
    return lambda design, *cells: fit(design.plan.with_cells(list(cells)), design, render)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Make a fake host with NICs eth1, eth2 ... of one driver, on the NUMA nodes given."""
    monkeypatch.setattr(system, "ROOT", tmp_path)

    def make(model="E5-2680", driver="ixgbe", nodes=(0,), **options):
        host = FakeHost(model, **options)
        monkeypatch.setattr(system, "run", host.run)
        monkeypatch.setattr(system, "read", host.read)
        monkeypatch.setattr(system, "write", host.write)
        monkeypatch.setattr(system, "installed", lambda program: program in host.programs)
        for number, node in enumerate(nodes, 1):
            host.add_nic(f"eth{number}", driver, node)
        return host

    return make


@pytest.fixture
def design(machine, tmp_path, tmp_path_factory):
    facts = {**machine("E5-2680").describe(), "kernel_args": [], "booted_at": "1", "grub": True}

    def design(version, factors, reboot=False, senders="s", under=(), **host):
        (tmp_path / "m.yml").write_text(f"matrix: {{{factors}}}")
        cache = tmp_path_factory.getbasetemp() / "cache"
        site = Site(cache, tuning_profiles=PROFILES)
        ebpf = not version.startswith("3.")
        build = dict.fromkeys(("binary", "sha256", "profiling", "classification_config", "reference_config"))
        build |= {"version": version, "ebpf": ebpf, "ebpf_files": {"xdp_filter": "/x.bpf"} if ebpf else {}}
        hosts = Hosts(
            "r",
            list(senders),
            {"r": facts | host, **dict.fromkeys(senders, facts)},
            {"package": build},
            PROFILES,
            reboot,
            False,
            [],
            dict(under),
        )
        plan = make_plan(read_matrix(tmp_path / "m.yml"), site)
        return fit(plan, Design(plan, hosts), render)

    return design
