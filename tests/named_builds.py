"""The binaries that SURICATA_BINARIES names, for the live tests of releases that no package has."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BINARIES = [Path(name).absolute() for name in os.environ.get("SURICATA_BINARIES", "").split(os.pathsep) if name]

needs_binaries = pytest.mark.skipif(
    not BINARIES, reason="SURICATA_BINARIES names no PREFIX/bin/suricata; see docs/contributing/testing.md"
)


def install(lab):
    """Copy each prefix of `make install install-conf` to the same path on the receiver. Return the builds by name."""
    builds = {}
    for binary in BINARIES:
        prefix = binary.parents[1]
        is_own = prefix not in (Path("/"), Path("/usr")) and (prefix / "etc/suricata/suricata.yaml").is_file()
        assert is_own, f"{prefix} is not the prefix of one build, with its etc/suricata/suricata.yaml"
        archive = subprocess.run(["tar", "-cC", prefix, "."], capture_output=True, check=True).stdout
        ssh = ["ssh", "-F", lab.access / "ssh_config", "-oClearAllForwardings=yes", lab.receiver]
        subprocess.run([*ssh, f"sudo mkdir -p '{prefix}' && sudo tar -xC '{prefix}'"], input=archive, check=True)
        version = lab.ssh(lab.receiver, f"'{binary}' -V").partition("version ")[2].split()[0]
        builds[f"v{version}"] = {"binary": str(binary)}
    return builds


def play_each(lab, builds, cells, folder, playbook="sweep.yml", **top):
    """Run the cells on every build, in one playbook."""
    matrix = {"include": [{"suricata": name, **cell} for name in builds for cell in cells]}
    (folder / "matrix.yml").write_text(json.dumps({"repetitions": 1, "matrix": matrix, **top}))
    variables = {"matrix": folder / "matrix.yml", "results": folder / "results", "suricata_builds": builds}
    return lab.play(playbook, **variables).succeeded()
