import pytest
from labs import ROOT, Lab


@pytest.fixture(scope="session")
def bare_lab():
    """An embedded lab of the tests' own, so that they start on bare hosts and leave the user's lab alone."""
    lab = Lab("test", ROOT / "inventory", "receiver", "sender", {"embedded_lab_name": "test"})
    lab.play("playbooks/lab_down.yml").succeeded()
    # Of two runs that start one lab, the second waits for the first.
    runs = [lab.start("playbooks/lab_up.yml") for __ in range(2)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0] and sum("Boot the hosts" in text for text in outputs) == 1, (
        outputs
    )
    yield lab
    lab.play("playbooks/lab_down.yml").succeeded()


@pytest.fixture(scope="session")
def lab(bare_lab):
    bare_lab.play("playbooks/provision.yml").succeeded()
    return bare_lab
