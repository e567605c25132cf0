"""From a value of the `suricata` factor to the definition of a build."""

from __future__ import annotations

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..errors import InputError

ROOT = "/opt/suribench"
RELEASE_URL = "https://www.openinfosecfoundation.org/download/suricata-{}.tar.gz"
RELEASES = {
    "3.0.1": "sha256:74c685f8da51b3f038a7b8185bdbed274aca25daf64ac7ea01eea60636727f26",
    "3.2.1": "sha256:0e0b0cf49016804bb2fb1fc4327341617e76a67902f4e03e0ef6d16c1d7d3994",
    "4.1.9": "sha256:3440cd1065b1b3999dc101a37c49321fab2791b38f16e2f7fe27369dd007eea7",
    "6.0.20": "sha256:c1515754924b618914fcb3cb98873af49996b920f2389a1998f89604f227a807",
    "8.0.4": "sha256:81cee7bae69848a9751b2ce0867620eefa52b192e79c20b5eac897600b28b191",
}
SHORT_NAMES = {
    "3.0": "3.0.1",
    "3.2": "3.2.1",
    "4.1": "4.1.9",
    "6": "6.0.20",
    "6.0": "6.0.20",
    "8": "8.0.4",
    "8.0": "8.0.4",
}

# None stands for "wherever the release and the host have it".
COMPILE_OPTIONS: dict[str, Any] = {"ebpf": None, "hyperscan": None, "profiling": False, "configure": [], "cflags": ""}
OPTIONS: dict[str, dict[str, Any]] = {
    "package": {"package": "suricata", "version": None, "backports": False, "ppa": None},
    "release": {"release": None, **COMPILE_OPTIONS},
    "tarball": {"tarball": None, "checksum": None, **COMPILE_OPTIONS},
    "binary": {"binary": None, "config": None},
}
SWITCHES = ("backports", "ebpf", "hyperscan", "profiling")
FORMS = {
    "package": (r"[a-z0-9][a-z0-9+.-]+", "a package's name, such as suricata"),
    "version": (r"\d[\w.+:~-]*", "a package's full version, as `apt-cache policy suricata` shows it"),
    "ppa": (r"(ppa:)?[a-z0-9][\w.+-]*/[\w.+-]+", "OWNER/NAME, such as oisf/suricata-stable"),
    "checksum": (
        r"(?i)md5:[0-9a-f]{32}|(sha256:)?[0-9a-f]{64}|sha512:[0-9a-f]{128}",
        "sha256: and the 64 digits that sha256sum prints for the tarball",
    ),
    "binary": (r"/.+", "an absolute path on the receiver"),
    "config": (r"/.+", "an absolute path on the receiver"),
}


def resolve_build(name: object, suricata_builds: Mapping[Any, Any] | None) -> dict[str, Any]:
    """The checked definition of a build, with its `name`, its `kind` (package, tarball, binary) and its `prefix`."""
    name = str(name).strip()
    own = _own_builds(suricata_builds)
    folder = _folder(name)
    if name in own:
        build = _definition(name, own[name])
    elif name.lower() == "package":
        folder, build = "package", _definition(name, {"package": "suricata"})
    elif name in RELEASES or name in SHORT_NAMES:
        folder, build = SHORT_NAMES.get(name, name), _definition(name, {"release": name})
    else:
        known = ["package", *SHORT_NAMES, *RELEASES, *own]
        raise InputError(
            f"suricata: there is no build {name!r}.{_suggestion(name, known)} Use one of {', '.join(known)}, "
            "or define it under suricata_builds in the inventory."
        )
    # A tarball's checksum identifies it, so its location is no part of the build's identity.
    identity = json.dumps({key: value for key, value in build.items() if key != "tarball"}, sort_keys=True)
    # Names from the inventory get a folder apart, so that none can take the place of a known release.
    prefix = f"{ROOT}/builds/{folder}" if name in own else f"{ROOT}/{folder}"
    return {
        **build,
        "name": name,
        "prefix": prefix,
        "stamp": f"{prefix}/installed",
        "fingerprint": hashlib.sha256(identity.encode()).hexdigest(),
    }


def _folder(name: str) -> str:
    """The name made plain, since Suricata's Makefiles hand their paths to a shell unquoted."""
    plain = re.sub(r"^[_.+-]|[^A-Za-z0-9_.+-]", "_", name)
    return name if plain == name else f"{plain[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def _own_builds(suricata_builds: Mapping[Any, Any] | None) -> dict[str, Any]:
    if not isinstance(suricata_builds or {}, Mapping):
        raise InputError("suricata_builds must map names to builds, such as `mine: {binary: /usr/local/bin/suricata}`.")
    return {str(name): entry for name, entry in (suricata_builds or {}).items()}


def _definition(name: str, entry: object) -> dict[str, Any]:
    where = f"suricata_builds.{name}"
    if not name or "/" in name or not name.isprintable():
        raise InputError(f"{where}: the name becomes a folder. Write it on one line, and without a slash.")
    if not isinstance(entry, Mapping):
        raise InputError(f"{where} must be a mapping with one of the keys {', '.join(OPTIONS)}.")
    kinds = [kind for kind in OPTIONS if entry.get(kind)]
    if not kinds and ("backports" in entry or "ppa" in entry):
        kinds = ["package"]
    if len(kinds) != 1:
        found = ", ".join(map(str, entry)) or "nothing"
        raise InputError(f"{where} needs exactly one of the keys {', '.join(OPTIONS)}, and has {found}.")
    kind = kinds[0]
    build = {"kind": kind, **OPTIONS[kind]}
    for key, value in entry.items():
        if key not in OPTIONS[kind]:
            known = list(OPTIONS[kind])
            raise InputError(
                f"{where}: a {kind} has no option {key!r}.{_suggestion(str(key), known)} Use {', '.join(known)}."
            )
        if value is not None:
            build[key] = _option(f"{where}.{key}", key, value)
    if kind == "package":
        return _package(where, build)
    return build if kind == "binary" else _tarball(where, build)


def _option(where: str, key: str, value: Any) -> Any:
    if key in SWITCHES:
        try:
            return boolean(value)
        except TypeError:
            raise InputError(f"{where} is {value!r}. Write true or false.") from None
    if key == "configure":
        try:
            return [str(word) for word in value] if isinstance(value, list) else shlex.split(str(value))
        except ValueError:
            raise InputError(f"{where} has an open quote. Close it, or write the arguments as a list.") from None
    text = str(value).strip()
    if key in FORMS and not re.fullmatch(FORMS[key][0], text):
        raise InputError(f"{where} is {text!r}. Write {FORMS[key][1]}.")
    return text


def _package(where: str, build: dict[str, Any]) -> dict[str, Any]:
    if not build["ppa"]:
        return build
    if build["backports"]:
        raise InputError(f"{where} has both backports and a ppa. Keep one, or make them two builds.")
    owner, archive = build["ppa"].removeprefix("ppa:").split("/")
    # The Origin that Launchpad writes into the archive's Release file.
    origin = f"LP-PPA-{owner}" if archive == "ppa" else f"LP-PPA-{owner}-{archive}"
    return {**build, "ppa": f"{owner}/{archive}", "origin": origin}


def _tarball(where: str, build: dict[str, Any]) -> dict[str, Any]:
    if release := build.pop("release", None):
        version = SHORT_NAMES.get(release, release)
        if version not in RELEASES:
            raise InputError(
                f"{where}: the known releases are {', '.join(RELEASES)}. "
                f"For {release}, give `tarball: {RELEASE_URL.format(release)}` and its `checksum`."
            )
        return {**build, "kind": "tarball", "tarball": RELEASE_URL.format(version), "checksum": RELEASES[version]}
    if not build["checksum"]:
        raise InputError(f"{where} has no checksum. Add `checksum:` with {FORMS['checksum'][1]}.")
    checksum = build["checksum"].lower()
    return {**build, "checksum": checksum if ":" in checksum else f"sha256:{checksum}"}


def _suggestion(word: str, known: list[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f" Did you mean {close[0]}?" if close else ""
