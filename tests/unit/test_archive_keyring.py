"""Completing an old keyring, with real gpg, apt and mmdebstrap, from an unsigned mirror in a folder."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "roles/lab_image/files/archive-keyring"

pytestmark = pytest.mark.skipif(
    not (shutil.which("mmdebstrap") and shutil.which("gpg-agent")), reason="needs the packages mmdebstrap and gpg-agent"
)


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options)


@pytest.fixture(scope="module")
def gpg(tmp_path_factory):
    home = tmp_path_factory.mktemp("gpg")
    yield lambda *arguments, **options: run("gpg", "--homedir", home, "--batch", *arguments, **options).stdout
    run("gpgconf", "--homedir", home, "--kill", "gpg-agent")


@pytest.fixture(scope="module")
def keys(gpg):
    for name in ("old", "new", "stranger"):
        gpg("--passphrase=", "--quick-generate-key", name, "ed25519", "sign")
    # As Debian's keys do, it names a key that may revoke it.
    gpg("--command-fd=0", "--edit-key", "=new", input=b"addrevoker\n=old\ny\nsave\n")
    assert b"\nrvk:" in gpg("--with-colons", "--list-keys", "=new")
    return {name: gpg("--export", f"={name}") for name in ("old", "new", "stranger")}


@pytest.fixture
def complete(gpg, keys, tmp_path):
    """Give the names of the keys that come of a keyring, where `new` is listed, and what the script said."""

    def listed(keyring, record):
        lines = gpg("--with-colons", "--show-keys", input=keyring).decode().splitlines()
        return [line.split(":")[9] for line in lines if line.startswith(record)]

    def complete(*names):
        (tmp_path / "keyring").write_bytes(b"".join(keys[name] for name in names))
        (tmp_path / "fingerprints").write_text(f"{listed(keys['new'], 'fpr')[0]} the new key\n")
        mirror = f"deb copy://{tmp_path}/mirror ./"
        arguments = ["trixie", "--mode=chrootless", "--variant=extract", "--skip=check/chrootless", mirror]
        done = run("sh", SCRIPT, tmp_path / "keyring", tmp_path / "fingerprints", *arguments)
        return listed(done.stdout, "uid"), done.stderr.decode()

    return complete


def publish(folder, keyring):
    control = "Package: debian-archive-keyring\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: keys\n"
    files = {"DEBIAN/control": control.encode(), "usr/share/keyrings/debian-archive-keyring.pgp": keyring}
    for name, content in files.items():
        (folder / "package" / name).parent.mkdir(parents=True, mode=0o755)
        (folder / "package" / name).write_bytes(content)
    (folder / "mirror").mkdir()
    run("dpkg-deb", "--build", folder / "package", deb := folder / "mirror/keys.deb")
    about = (
        f"Filename: ./keys.deb\nSize: {deb.stat().st_size}\nSHA256: {hashlib.sha256(deb.read_bytes()).hexdigest()}\n"
    )
    (folder / "mirror/Packages").write_text(control + about)


def test_only_listed_keys_are_taken_from_the_mirror(complete, keys, tmp_path):
    publish(tmp_path, keys["stranger"] + keys["new"])
    assert complete("old") == (["old", "new"], "")


def test_a_key_that_has_a_listed_one_as_its_subkey_is_left_out(complete, gpg, tmp_path):
    listing = gpg("--with-colons", "--with-keygrip", "--list-keys", "=new").decode()
    new = {fields[0]: fields for fields in (line.split(":") for line in listing.splitlines())}
    # A fingerprint covers the time at which the key was made.
    then = f"--faked-system-time={new['pub'][5]}!"
    gpg(then, "--passphrase=", "--quick-generate-key", "parent", "ed25519", "sign")
    answers = f"addkey\n13\n{new['grp'][9]}\nQ\n0\nsave\n".encode()
    gpg(then, "--expert", "--command-fd=0", "--edit-key", "=parent", input=answers)
    assert new["fpr"][9] in gpg("--with-colons", "--list-keys", "=parent").decode()
    publish(tmp_path, gpg("--export", "=parent"))
    assert complete("old")[0] == ["old"]


def test_a_keyring_that_has_them_needs_no_mirror(complete):
    assert complete("old", "new") == (["old", "new"], "")


def test_without_the_package_the_old_keys_stand(complete):
    names, said = complete("old")
    assert names == ["old"] and "Install a newer debian-archive-keyring" in said
