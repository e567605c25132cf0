import pytest
from labs import ROOT, Lab
from vagrant_receiver import describe


@pytest.fixture(scope="session")
def lab():
    """The Vagrant lab, which `make test-vagrant` starts bare. A kernel argument makes provisioning reboot."""
    balanced = {"cluster_type": "cluster_ebpf", "ebpf_filter": "bypass_filter.bpf"}
    variables = {
        "tuning_profiles": {"balanced": balanced},
        "receiver_tuning": "septun2",
        "receiver_kernel_arguments": ["audit=0"],
        "kernel_reboot_timeout": 300,
    }
    return Lab("vagrant", ROOT / "inventory/vagrant", "vagrant-receiver", "vagrant-sender", variables)


@pytest.fixture(scope="session")
def as_found(lab):
    return describe(lab)


@pytest.fixture(scope="session")
def provisioned(lab, as_found):
    """The receiver after provisioning. test_septun.py ends by restoring it."""
    lab.play("playbooks/provision.yml").succeeded()
    return describe(lab)
