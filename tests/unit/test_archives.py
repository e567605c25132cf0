"""No archive writes outside its folder, or brings a file from outside into it."""

import contextlib
import re
import subprocess
import tarfile
from pathlib import Path

import pytest
from ansible_collections.suribench.lab.plugins.modules import _engine_test as engine_stage
from ansible_collections.suribench.lab.plugins.plugin_utils.archives import unpack_logs
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.rules import prepare_rules
from archive_samples import hard_link, link, plain, tarball

COMPILE = Path(__file__).parents[2] / "roles/suricata_build/templates/compile.sh.j2"
PRIVATE = b"alert ip any any -> any any (msg:private;)\n"
RULE = b"alert ip any any -> any any (lua:out/private; lua:x.rules; lua:../outside/private;)\n"
# Each has a top folder, as a source tarball does.
ESCAPES = {
    "dots": lambda outside: [plain("top/../../outside/private"), plain("top/../../../outside/private")],
    "absolute name": lambda outside: [plain(outside / "private")],
    "through a link": lambda outside: [link("top/out", outside), plain("top/out/private")],
    "through a relative link": lambda outside: [link("top/out", "../../outside"), plain("top/out/private")],
    "over a link": lambda outside: [link("top/x.rules", outside / "private"), plain("top/x.rules", RULE)],
    "over a hard link": lambda outside: [hard_link("top/x.rules", outside / "private"), plain("top/x.rules", RULE)],
    "link": lambda outside: [link("top/x.rules", outside / "private")],
    "link to a folder": lambda outside: [link("top/out", outside)],
    "hard link": lambda outside: [hard_link("top/x.rules", outside / "private")],
    "circle": lambda outside: [link("top/x.rules", "y"), link("top/y", "x.rules")],
    "pipe": lambda outside: [link("top/x.rules", "", tarfile.FIFOTYPE)],
}


@pytest.fixture(params=ESCAPES)
def archive(request, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private").write_bytes(PRIVATE)
    (tmp_path / "in.tar").write_bytes(tarball(plain("top/a.rules", RULE), *ESCAPES[request.param](outside), mode="w"))
    yield tmp_path / "in.tar"
    assert {file.name: file.read_bytes() for file in outside.iterdir()} == {"private": PRIVATE}


def holds_only_its_own_plain_files(folder):
    files = [path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()]
    return files and all(not f.is_symlink() and f.is_file() and PRIVATE not in f.read_bytes() for f in files)


def test_fetched_logs(archive, tmp_path):
    with contextlib.suppress(InputError):
        unpack_logs(archive, tmp_path / "in")
    assert holds_only_its_own_plain_files(tmp_path / "in")


def test_rules_on_their_way_to_the_receiver(archive, tmp_path, monkeypatch):
    try:
        packed = Path(prepare_rules(archive, tmp_path / "cache").archive)
    except InputError as refusal:
        assert re.search("leads (out of the archive|nowhere)", str(refusal))
        return
    monkeypatch.setattr(engine_stage, "RULES", packed.parent)
    name = packed.name.removesuffix(".tar.gz")
    engine_stage.unpack_rules(name)
    assert holds_only_its_own_plain_files(packed.parent / name)


def test_suricatas_source(archive, tmp_path):
    (enter,) = re.findall(r"^enter\(\) \{.*?^\}", COMPILE.read_text(), re.MULTILINE | re.DOTALL)
    subprocess.run(["sh", "-ec", f"{enter}\nenter in"], cwd=tmp_path, capture_output=True, check=False)
    assert (tmp_path / "in/a.rules").read_bytes() == RULE


def test_links_within_a_tarball_of_rules_are_followed(tmp_path):
    members = [plain("all/a", PRIVATE), link("on/a.rules", "../all/a"), hard_link("on/b.rules", "./all/a")]
    (tmp_path / "rules").write_bytes(tarball(*members))
    assert prepare_rules(tmp_path / "rules", tmp_path / "cache").enabled == 2


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_tarball_of_rules_is_known_by_its_content(tmp_path, mode):
    (tmp_path / "rules.tar.gz").write_bytes(tarball(plain("a.rules", PRIVATE), mode=mode))
    assert prepare_rules(tmp_path / "rules.tar.gz", tmp_path / "cache").enabled == 1
