"""What it takes to compile a Suricata tarball: packages, older libraries and flags."""

from __future__ import annotations

import re
import tarfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import Any

from ..errors import InputError

PACKAGES = (
    *("build-essential", "pkg-config", "bzip2", "xz-utils", "zlib1g-dev"),
    *("libcap-ng-dev", "libjansson-dev", "liblz4-dev", "libmagic-dev", "libpcap-dev", "libyaml-dev"),
)
# What GCC tolerated when these releases were made, and refuses since versions 10, 14 and 15.
OLD_C = (
    "-fcommon -std=gnu11 -Wno-error=implicit-function-declaration -Wno-error=implicit-int "
    "-Wno-error=incompatible-pointer-types -Wno-error=int-conversion"
)


@dataclass(frozen=True)
class Source:
    version: tuple[int, int]
    bundles_libhtp: bool
    # As its configure script demands it.
    oldest_rust: str = "1.0"


@dataclass
class Recipe:
    packages: list[str] = field(default_factory=lambda: list(PACKAGES))
    # Compiled into the build's prefix, because distributions no longer have them.
    libraries: list[str] = field(default_factory=list)
    # The packages are not tuned to one CPU either, and the binary may have to run in a guest.
    configure: list[str] = field(default_factory=lambda: ["--disable-gccmarch-native", "--disable-coccinelle"])
    cflags: list[str] = field(default_factory=lambda: ["-g", "-O2"])
    oldest_rust: str | None = None


def read_source(path: str, name: str) -> Source:
    remedy = "Give a release tarball, or one made by `make dist`."
    try:
        with tarfile.open(path) as archive:
            files = {"/".join(PurePosixPath(member.name).parts[1:]): member for member in archive}
            if "configure" not in files or "configure.ac" not in files:
                raise InputError(f"The tarball of the build {name} has no configure script in its top folder. {remedy}")
            stream = archive.extractfile(files["configure.ac"])
            script = stream.read() if stream else b""
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"The tarball of the build {name} is no readable tar archive. {remedy}") from error
    found = re.search(rb"AC_INIT\(\[?suricata\]?, *\[?(\d+)\.(\d+)", script)
    if found is None:
        raise InputError(f"The tarball of the build {name} is not Suricata's source. {remedy}")
    rust = re.search(rb'MIN_RUSTC_VERSION="?(\d+\.\d+(?:\.\d+)?)', script)
    oldest_rust = rust[1].decode() if rust else Source.oldest_rust
    return Source((int(found[1]), int(found[2])), "libhtp/configure" in files, oldest_rust)


def recipe_for(build: Mapping[str, Any], source: Source, machine: str) -> dict[str, Any]:
    recipe = Recipe()
    _add_release(recipe, source)
    _add_ebpf(recipe, build, source)
    _add_hyperscan(recipe, build["hyperscan"], machine)
    if build["profiling"]:
        recipe.configure.append("--enable-profiling")
    recipe.configure.extend(build["configure"])
    recipe.cflags += build["cflags"].split()
    return asdict(recipe)


def _add_release(recipe: Recipe, source: Source) -> None:
    if source.version >= (7, 0):
        recipe.packages.append("libpcre2-dev")
    else:
        recipe.libraries.append("pcre")
        recipe.cflags += OLD_C.split()
    if source.version >= (5, 0):
        recipe.oldest_rust = source.oldest_rust
    else:
        # Linux 5.2 moved SIOCGSTAMP to this header.
        recipe.cflags += ["-include", "linux/sockios.h"]
        recipe.configure.append("--disable-rust")
    # The Python tools play no part in a trial, and older ones need distutils.
    recipe.configure.append("--disable-python")
    if source.version < (8, 0) and not source.bundles_libhtp:
        recipe.packages.append("libhtp-dev")
        recipe.configure.append("--enable-non-bundled-htp")


def _add_ebpf(recipe: Recipe, build: Mapping[str, Any], source: Source) -> None:
    if source.version < (4, 1):
        if build["ebpf"]:
            raise InputError(f"suricata_builds.{build['name']}.ebpf: eBPF came with Suricata 4.1. Remove the option.")
    elif build["ebpf"] is not False:
        recipe.configure.append("--enable-ebpf")
        recipe.packages.append("libelf-dev")
        if source.version >= (7, 0):
            recipe.packages.append("libbpf-dev")
        else:
            recipe.libraries.append("libbpf")


def _add_hyperscan(recipe: Recipe, wanted: bool | None, machine: str) -> None:
    if machine == "x86_64" and wanted is not False:
        recipe.packages.append("libhyperscan-dev")
    elif wanted:
        recipe.packages.append("libvectorscan-dev")
    else:
        # configure has no option for this, and would take a Hyperscan that another build brought.
        recipe.configure.append("ac_cv_lib_hs_hs_compile=no")
