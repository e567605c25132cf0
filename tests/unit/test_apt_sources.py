"""What we take from a host's sources, with the real apt on a root and archives of the test's own."""

import hashlib
import shutil
from email.utils import formatdate

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import apt
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.modules import _rust, apt_backports, suricata_unpack

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")


def stanza(name, version, more=""):
    return f"Package: {name}\nVersion: {version}\nArchitecture: all\nFilename: {name}.deb\nSize: 1\n{more}\n"


class Host:
    def __init__(self, root):
        self.root = root
        for folder in ("apt.conf.d", "sources.list.d", "preferences.d"):
            (root / "etc/apt" / folder).mkdir(parents=True)
        for folder in ("var/lib/apt/lists/partial", "var/cache/apt", "var/lib/dpkg"):
            (root / folder).mkdir(parents=True)
        self.status = root / "var/lib/dpkg/status"
        self.status.touch()
        self.config = root / "apt.conf"
        self.config.write_text(f'Dir "{root}"; Dir::State::status "{self.status}"; APT::Sandbox::User "root";\n')

    def install(self, name, version):
        self.status.write_text(
            f"Package: {name}\nVersion: {version}\nArchitecture: all\nStatus: install ok installed\n"
        )

    def add_source(self, suite):
        source = f"deb [trusted=yes arch=all] copy:{self.root}/mirror {suite} main\n"
        (self.root / f"etc/apt/sources.list.d/{suite}.list").write_text(source)

    def serve(self, suite, *stanzas, origin="Debian"):
        text, folder = "".join(stanzas).encode(), self.root / "mirror/dists" / suite
        (folder / "main/binary-all").mkdir(parents=True)
        (folder / "main/binary-all/Packages").write_bytes(text)
        (folder / "Release").write_text(
            f"Origin: {origin}\nSuite: {suite}\nCodename: {suite}\nDate: {formatdate(0, usegmt=True)}\n"
            "Architectures: all\nComponents: main\n"
            f"SHA256:\n {hashlib.sha256(text).hexdigest()} {len(text)} main/binary-all/Packages\n"
        )
        self.add_source(suite)


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setenv("APT_CONFIG", str(host.config))
    monkeypatch.setenv("DPKG_ADMINDIR", str(host.status.parent))
    return host


def test_a_dead_source_does_not_keep_us_from_the_others(host):
    host.serve("own", stanza("tcpreplay", "4.4"))
    host.add_source("stale")
    with apt.fresh_lists():
        assert apt.plan(["tcpreplay"], None) == ["tcpreplay"]


def test_a_dead_source_is_named_when_a_package_is_missing(host):
    host.add_source("stale")
    with pytest.raises(HostError, match=r"(?s)no package suricata.*could not read.*stale"), apt.fresh_lists():
        suricata_unpack.choose_version("suricata", None)


def test_backports_that_the_mirror_lacks_are_taken_out_again(host, monkeypatch):
    host.serve("own", stanza("tcpreplay", "4.4"))
    monkeypatch.setattr(apt_backports, "SOURCE_FILE", host.root / "etc/apt/sources.list.d/ours.sources")
    with pytest.raises(HostError, match="does not serve own-backports"):
        apt_backports.enable("own")
    assert not apt_backports.SOURCE_FILE.exists()


@pytest.mark.parametrize("release", ["own-backports", "o=LP-PPA-team"])
def test_the_ordinary_package_never_stands_in_for_that_of_backports_or_a_ppa(host, release):
    host.serve("own", stanza("suricata", "1:7.0.3"))
    host.serve("own-backports", stanza("cockpit", "1"))
    (host.root / "etc/apt/preferences.d/own").write_text("Package: *\nPin: release a=own\nPin-Priority: 990\n")
    with apt.fresh_lists(), pytest.raises(HostError, match=f"{release} has no package suricata"):
        suricata_unpack.choose_version("suricata", release)


def test_a_ppa_gives_its_own_version_even_beside_a_newer_one_that_is_installed(host):
    host.serve("own", stanza("suricata", "1:8.0.1"))
    host.serve("ppa", stanza("suricata", "1:7.0.10-ppa"), origin="LP-PPA-team")
    host.install("suricata", "1:8.0.1")
    with apt.fresh_lists():
        assert suricata_unpack.choose_version("suricata", "o=LP-PPA-team") == "1:7.0.10-ppa"


@pytest.mark.parametrize(
    ("distribution", "version", "expected"),
    [("Debian", None, True), ("Debian", "1:7.0.10-1~bpo12+1", True), ("Debian", "1:6", False), ("Ubuntu", None, False)],
)
def test_only_a_debian_without_suricata_takes_it_from_backports(host, monkeypatch, distribution, version, expected):
    host.serve("own", stanza("suricata", version) if version else stanza("other", "1"))
    monkeypatch.setattr(suricata_unpack, "get_distribution", lambda: distribution)
    with apt.fresh_lists():
        assert suricata_unpack.is_left_to_backports("suricata") is expected


@pytest.fixture
def debian_12(host):
    web = [stanza(f"{name}-web", "1.96.0+dfsg1-1", f"Conflicts: {name}\n") for name in ("rustc", "cargo")]
    host.serve("own", stanza("rustc", "1.63.0+dfsg1-2"), stanza("cargo", "0.66.0+ds1-1"), *web)
    apt.update_lists()
    return host


@pytest.mark.parametrize(("oldest", "packages"), [("1.63.0", "rustc cargo"), ("1.75.0", "rustc-web cargo-web")])
def test_the_newer_rust_is_taken_only_where_the_usual_one_is_too_old(debian_12, oldest, packages):
    assert set(apt.plan(_rust.missing_packages(oldest), None)) == set(packages.split())


def test_an_older_rust_that_is_installed_is_not_removed(debian_12):
    debian_12.install("rustc", "1.63.0+dfsg1-2")
    assert apt.installed_version("rustc") == "1.63.0+dfsg1-2"
    with pytest.raises(HostError, match="apt-get install rustc-web cargo-web"):
        _rust.missing_packages("1.75.0")


def test_a_rust_that_no_source_has_is_refused_before_compiling(debian_12):
    with pytest.raises(HostError, match=r"needs Rust 1\.100\.0 or later.*rustup"):
        _rust.missing_packages("1.100.0")
