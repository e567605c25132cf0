import pytest
from labs import ROOT, Lab


@pytest.fixture(scope="session")
def lab():
    """The Vagrant lab, which `make test-vagrant` starts bare. A kernel argument makes provisioning reboot."""
    balanced = {"cluster_type": "cluster_ebpf", "ebpf_filter": "bypass_filter.bpf", "kernel_args": ["nosoftlockup"]}
    variables = {
        "tuning_profiles": {"balanced": balanced},
        "receiver_tuning": "septun2",
        "receiver_kernel_arguments": ["audit=0"],
    }
    return Lab("vagrant", ROOT / "inventory/vagrant", "vagrant-receiver", "vagrant-sender", variables)
