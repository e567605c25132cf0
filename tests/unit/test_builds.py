import io
import re
import tarfile

import pytest
from ansible_collections.suribench.lab.plugins.filter.resolve_builds import resolve_builds
from ansible_collections.suribench.lab.plugins.lookup.ppa_address import LookupModule as PpaAddress
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.builds import resolve_build
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.recipes import Source, read_source, recipe_for

DIGEST = "ab" * 32


def own(**entry):
    return resolve_build("mine", {"mine": entry})


def recipe(version, machine="x86_64", bundles_libhtp=True, **options):
    return recipe_for(own(tarball="a.tar", checksum=DIGEST, **options), Source(version, bundles_libhtp), machine)


@pytest.mark.parametrize(("typed", "full"), [(8, "8.0.4"), (4.1, "4.1.9"), (6.0, "6.0.20"), (" 3.2", "3.2.1")])
def test_a_release_as_yaml_reads_it_shares_the_full_numbers_installation(typed, full):
    short, long = resolve_build(typed, None), resolve_build(full, {})
    assert short["tarball"].endswith(f"/suricata-{full}.tar.gz")
    assert {**short, "name": full} == long


def test_the_inventory_may_redefine_a_known_name_without_taking_its_folder():
    build = resolve_build("8", {8: {"backports": "yes"}})
    assert (build["kind"], build["backports"]) == ("package", True)
    assert build["prefix"] != resolve_build("8", {})["prefix"]


def test_a_name_given_twice_is_one_build():
    assert [build["name"] for build in resolve_builds(["package", 8, "8"], {})] == ["package", "8"]


def test_a_name_stays_as_typed_and_gets_a_plain_folder_of_its_own():
    names = ["a b", "a_b", "a'b", "..", "-rf", "größer $(reboot) {{ 1 + 1 }}", "x " * 200 + "y"]
    builds = resolve_builds(names, {name: {"package": "suricata"} for name in names})
    assert [build["name"] for build in builds] == names
    assert len({build["prefix"] for build in builds}) == len(names)
    assert all(re.fullmatch(r"/opt/suribench/builds/\w[\w.+-]{,60}", build["prefix"], re.ASCII) for build in builds)
    assert builds[1]["prefix"] == "/opt/suribench/builds/a_b"


def test_a_quoted_argument_for_configure_stays_one():
    assert own(release=8, configure="--enable-lua LIBS='-la -lb'")["configure"] == ["--enable-lua", "LIBS=-la -lb"]


def test_options_and_content_call_for_a_new_build_but_a_moved_tarball_does_not():
    first = own(tarball="a.tar", checksum=DIGEST)["fingerprint"]
    assert own(tarball="/b.tar", checksum=f"SHA256:{DIGEST.upper()}")["fingerprint"] == first
    assert own(tarball="a.tar", checksum="cd" * 32)["fingerprint"] != first
    assert own(tarball="a.tar", checksum=DIGEST, profiling=True)["fingerprint"] != first


@pytest.mark.parametrize(
    ("ppa", "origin"), [("ppa:oisf/suricata-stable", "LP-PPA-oisf-suricata-stable"), ("team/ppa", "LP-PPA-team")]
)
def test_a_ppa_is_known_by_its_origin(ppa, origin):
    assert own(ppa=ppa)["origin"] == origin


@pytest.mark.parametrize(
    ("name", "builds", "message"),
    [
        ("pakage", {}, "Did you mean package"),
        ("7", {}, "define it under suricata_builds"),
        ("a", ["a"], "must map names"),
        ("../etc", {"../etc": {"binary": "/a"}}, "becomes a folder"),
        ("a", {"a": "/usr/bin/suricata"}, "must be a mapping"),
        ("a", {"a": {"binary": "/a", "tarball": "b"}}, "exactly one"),
        ("a", {"a": {"binary": "suricata"}}, "absolute path"),
        ("a", {"a": {"tarball": "b"}}, "has no checksum"),
        ("a", {"a": {"tarball": "b", "checksum": "sha256:12"}}, "64 digits"),
        ("a", {"a": {"release": 8, "profilng": True}}, "Did you mean profiling"),
        ("a", {"a": {"release": 8, "ebpf": "maybe"}}, "true or false"),
        ("a", {"a": {"release": "7.0.1"}}, "suricata-7.0.1.tar.gz"),
        ("a", {"a": {"package": "suricata", "profiling": True}}, "no option 'profiling'"),
        ("a", {"a": {"release": 8, "configure": "LIBS='-la"}}, "open quote"),
        ("a", {"a": {"ppa": "a/b", "backports": True}}, "Keep one"),
    ],
)
def test_a_faulty_build_is_refused_with_its_cause(name, builds, message):
    with pytest.raises(InputError, match=message):
        resolve_build(name, builds)


def tarball(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    return str(path)


@pytest.mark.parametrize(
    ("line", "version"), [(b"AC_INIT(suricata, 3.0.1)", (3, 0)), (b"  AC_INIT([suricata],[9.0.0-dev])", (9, 0))]
)
def test_the_release_is_read_from_the_tarball(tmp_path, line, version):
    path = tarball(tmp_path / "x", {"configure": b"", "configure.ac": line, "libhtp/configure": b""})
    assert read_source(path, "a") == Source(version, bundles_libhtp=True)


def test_the_oldest_rust_is_read_from_the_tarball(tmp_path):
    script = b'AC_INIT([suricata],[8.0.4])\n    MIN_RUSTC_VERSION="1.75.0" # MSRV\n'
    assert read_source(tarball(tmp_path / "x", {"configure": b"", "configure.ac": script}), "a").oldest_rust == "1.75.0"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"configure.ac": b"AC_INIT([suricata],[8.0.0])"}, "no configure script"),
        ({"configure": b"", "configure.ac": b"AC_INIT([snort],[2.9])"}, "not Suricata's source"),
    ],
)
def test_other_tarballs_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_source(tarball(tmp_path / "x", files), "a")


def test_a_web_page_is_no_tarball(tmp_path):
    (tmp_path / "x").write_text("<html>")
    with pytest.raises(InputError, match="no readable tar"):
        read_source(str(tmp_path / "x"), "a")


@pytest.mark.parametrize(
    ("version", "libraries", "rust", "ebpf"),
    [
        ((3, 0), ["pcre"], False, False),
        ((4, 1), ["pcre", "libbpf"], False, True),
        ((6, 0), ["pcre", "libbpf"], True, True),
        ((8, 0), [], True, True),
    ],
)
def test_each_release_gets_what_it_needs(version, libraries, rust, ebpf):
    found = recipe(version)
    assert found["libraries"] == libraries
    assert (bool(found["oldest_rust"]), "--enable-ebpf" in found["configure"]) == (rust, ebpf)
    assert ("-fcommon" in found["cflags"]) == bool(libraries)


def test_options_reach_configure():
    found = recipe((7, 0), bundles_libhtp=False, ebpf=False, hyperscan=False, profiling=True, configure="--enable-lua")
    assert {"--enable-profiling", "ac_cv_lib_hs_hs_compile=no", "--enable-non-bundled-htp"} < set(found["configure"])
    assert found["configure"][-1] == "--enable-lua"
    assert not {"libbpf-dev", "libhyperscan-dev"} & set(found["packages"])


def test_hyperscan_is_the_default_only_where_it_exists():
    assert "libhyperscan-dev" in recipe((8, 0))["packages"]
    assert "ac_cv_lib_hs_hs_compile=no" in recipe((8, 0), "aarch64")["configure"]
    assert "libvectorscan-dev" in recipe((8, 0), "aarch64", hyperscan=True)["packages"]


def test_ebpf_is_refused_before_4_1():
    with pytest.raises(InputError, match="eBPF came with"):
        recipe((3, 2), ebpf=True)


def test_ansible_still_knows_where_ppas_are():
    (address,) = PpaAddress().run(["oisf/suricata-stable"])
    assert re.fullmatch(r"https://[\w.]+/oisf/suricata-stable/ubuntu", address)
