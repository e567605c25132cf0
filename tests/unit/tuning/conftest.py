import pytest
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from fake_host import FakeHost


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
