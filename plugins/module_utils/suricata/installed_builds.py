"""What a Suricata build on this host is, and where its files are."""

from __future__ import annotations

import hashlib
import re
import subprocess
from pathlib import Path
from typing import Any, Dict

from ..errors import HostError

Build = Dict[str, Any]

# Below a build's prefix: an unpacked package's folders, then those of `make install`.
BINARIES = ("usr/bin/suricata", "bin/suricata")
CONFIG_FOLDERS = ("etc/suricata", "usr/share/suricata", "share/suricata")


def is_installed(build: Build) -> bool:
    """The stamp is written last, and holds a hash of the build's definition."""
    if build["kind"] == "binary":
        return True
    stamp = Path(build["stamp"])
    return stamp.is_file() and stamp.read_text() == build["fingerprint"]


def filters_are_whole(folder: Path) -> bool:
    """Whether the eBPF filters are those that `sha256sum` listed once they were unpacked."""
    listed = folder / "checksums"
    found = {
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.relative_to(folder)}"
        for file in folder.glob("*/*.bpf")
    }
    return bool(found) and listed.is_file() and found == set(listed.read_text("ascii", "replace").splitlines())


def describe(build: Build, filters: Path | None) -> dict[str, Any]:
    if build["kind"] == "binary":
        binary = Path(build["binary"])
        # /usr/bin/suricata keeps its configuration in /etc, any other in its own prefix.
        prefix = Path("/") if binary.parent == Path("/usr/bin") else binary.parent.parent
    else:
        prefix = Path(build["prefix"])
        binary = _first(prefix, BINARIES) or prefix / BINARIES[0]

    def config(name: str) -> str | None:
        found = _first(prefix, tuple(f"{folder}/{name}" for folder in CONFIG_FOLDERS))
        return str(found) if found else None

    build_info = _build_info(build, binary)
    features = parse_build_info(build_info)
    _require_options(build, features)
    stock_config = build.get("config") or config("suricata.yaml")
    if stock_config and not Path(stock_config).is_file():
        raise HostError(f"suricata_builds.{build['name']}.config: the receiver has no file {stock_config}.")
    return {
        "binary": str(binary),
        "sha256": hashlib.sha256(binary.read_bytes()).hexdigest(),
        "build_info": build_info,
        **features,
        "stock_config": stock_config,
        "stock_config_text": Path(stock_config).read_text("utf-8", "replace") if stock_config else None,
        "classification_config": config("classification.config"),
        "reference_config": config("reference.config"),
        "threshold_config": config("threshold.config"),
        "ebpf_files": _ebpf_files(filters, features["version"]) if filters and features["ebpf"] else {},
    }


def parse_build_info(text: str) -> dict[str, Any]:
    def enabled(feature: str) -> bool:
        return bool(re.search(rf"^ *{feature}: +yes", text, re.MULTILINE))

    version = re.search(r"Suricata version (\d+(?:\.\d+)+)", text)
    if version is None:
        raise HostError(f"This is not the output of `suricata --build-info`: {text[:200]!r}")
    return {
        "version": version[1],
        "ebpf": enabled("eBPF support"),
        "xdp": enabled("XDP support"),
        "hyperscan": enabled("Hyperscan support"),
        "profiling": enabled("Profiling enabled"),
    }


def _require_options(build: Build, features: dict[str, Any]) -> None:
    """configure carries on without a library that it cannot use."""
    for option in ("ebpf", "hyperscan", "profiling"):
        if build.get(option) is not None and build[option] != features[option]:
            raise HostError(
                f"The build {build['name']} has `{option}: {str(build[option]).lower()}`, but its --build-info says "
                f"the opposite. See why in {build['prefix']}/config.log on the receiver, or change the option."
            )


def _ebpf_files(filters: Path, version: str) -> dict[str, str]:
    # Suricata 5 changed the layout of the flow tables.
    layout = "4" if version.startswith("4.") else "5"
    return {file.stem: str(file) for file in sorted((filters / layout).glob("*.bpf"))}


def _build_info(build: Build, binary: Path) -> str:
    try:
        command = [str(binary), "--build-info"]
        return subprocess.run(command, env={}, capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError) as error:
        if build["kind"] == "binary":
            remedy = f"Set suricata_builds.{build['name']}.binary to a Suricata that runs there by its path alone."
        else:
            remedy = f"Delete {build['prefix']} there, and the next run installs it afresh."
        cause = getattr(error, "stderr", None) or error
        raise HostError(f"The build {build['name']} does not run on the receiver ({cause}). {remedy}") from error


def _first(prefix: Path, names: tuple[str, ...]) -> Path | None:
    return next((prefix / name for name in names if (prefix / name).is_file()), None)
