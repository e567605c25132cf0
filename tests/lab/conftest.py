import pytest
from labs import ROOT, Lab


@pytest.fixture(scope="session")
def bare_lab():
    """An embedded lab of the tests' own, so that they start on bare hosts and leave the user's lab alone."""
    lab = Lab("test", ROOT / "inventory", "receiver", "sender", {"embedded_lab_name": "test"})
    lab.play("playbooks/lab_down.yml").succeeded()
    lab.play("playbooks/lab_up.yml").succeeded()
    yield lab
    lab.play("playbooks/lab_down.yml").succeeded()


@pytest.fixture(scope="session")
def lab(bare_lab):
    bare_lab.play("playbooks/provision.yml").succeeded()
    return bare_lab
