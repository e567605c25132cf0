import subprocess

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.suricata.installed_builds import (
    describe,
    filters_are_whole,
    is_installed,
    parse_build_info,
)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def installed(prefix, version="7.0.10", ebpf="yes"):
    write(prefix / "bin/suricata", f"#!/bin/sh\necho 'This is Suricata version {version}\n  eBPF support: {ebpf}'")
    write(prefix / "etc/suricata/suricata.yaml", "stock")
    write(prefix / "share/suricata/classification.config")
    return {"name": "a", "kind": "tarball", "prefix": str(prefix), "stamp": str(prefix / "stamp"), "fingerprint": "1"}


def test_only_a_finished_build_of_the_same_definition_counts(tmp_path):
    build = installed(tmp_path)
    assert not is_installed(build)
    write(tmp_path / "stamp", "1")
    assert is_installed(build)
    assert not is_installed({**build, "fingerprint": "2"})


def test_a_users_binary_is_described_from_its_own_prefix(tmp_path):
    installed(tmp_path)
    facts = describe({"name": "a", "kind": "binary", "binary": str(tmp_path / "bin/suricata")}, None)
    assert (facts["version"], facts["stock_config_text"], facts["reference_config"]) == ("7.0.10", "stock", None)
    assert facts["classification_config"] == str(tmp_path / "share/suricata/classification.config")


@pytest.mark.parametrize(("version", "ebpf", "layout"), [("4.1.9", "yes", 4), ("8.0.4", "yes", 5), ("6.0.1", "no", 0)])
def test_filters_match_the_release(tmp_path, version, ebpf, layout):
    for folder in "45":
        write(tmp_path / folder / "lb.bpf")
    files = describe(installed(tmp_path, version, ebpf), tmp_path)["ebpf_files"]
    assert files == ({"lb": f"{tmp_path}/{layout}/lb.bpf"} if layout else {})


@pytest.mark.parametrize("damage", ["echo >>5/lb.bpf", "rm 4/lb.bpf", "rm checksums", "rm */*.bpf; : >checksums"])
def test_damage_to_the_filters_shows(tmp_path, damage):
    for folder in "45":
        write(tmp_path / folder / "lb.bpf", folder)
    subprocess.run("sha256sum -- */*.bpf >checksums", shell=True, cwd=tmp_path, check=True)
    assert filters_are_whole(tmp_path)
    subprocess.run(damage, shell=True, cwd=tmp_path, check=True)
    assert not filters_are_whole(tmp_path)


def test_a_build_without_an_option_that_was_asked_for_is_refused(tmp_path):
    with pytest.raises(HostError, match="hyperscan: true"):
        describe({**installed(tmp_path), "hyperscan": True}, None)


def test_a_build_that_does_not_run_says_why(tmp_path):
    build = installed(tmp_path)
    write(tmp_path / "bin/suricata", "#!/bin/sh\necho no libhtp >&2; exit 127")
    with pytest.raises(HostError, match=r"(?s)no libhtp.*Delete"):
        describe(build, None)


@pytest.mark.parametrize(
    ("folder", "version", "ebpf"), [("3.0.1", "3.0", False), ("4.1.10", "4.1.10", False), ("8.0.9", "8.0.9", True)]
)
def test_real_build_info(shared_data, folder, version, ebpf):
    facts = parse_build_info((shared_data("suricata-outputs") / f"version={folder}/build-info.txt").read_text())
    assert (facts["version"], facts["ebpf"], facts["profiling"]) == (version, ebpf, False)
