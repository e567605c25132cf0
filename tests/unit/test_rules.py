import gzip
import io
import tarfile
from pathlib import Path

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.rules import prepare_rules


def rule(sid, options=""):
    return f'alert tcp any any -> any any (msg:"rule"; {options}sid:{sid};)\n'.encode()


def content(ruleset):
    with tarfile.open(ruleset.archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


@pytest.fixture
def prepare(tmp_path):
    def prepare(files, form="folder"):
        source = tmp_path / form
        if form == "file":
            source.write_bytes(files)
        elif form == "folder":
            for name, data in files.items():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                (source / name).write_bytes(data)
        else:
            with tarfile.open(source, "w:gz") as tar:
                for name, data in reversed(files.items()):
                    member = tarfile.TarInfo(f"./rules/{name}")
                    member.size = len(data)
                    tar.addfile(member, io.BytesIO(data))
        return prepare_rules(source, tmp_path / "cache")

    return prepare


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + (rule(1) + rule(2)).replace(b"\n", b"\r\n"),
        b"# caf\xe9\n#" + rule(3) + b"\n  " + rule(1) + rule(2).strip(),
        rule(1, "\\\r\n") + rule(2, "\\ \n"),
        gzip.compress(rule(1) + rule(2)),
    ],
    ids=["Windows", "comments and indents", "continued", "gzip"],
)
def test_rules_as_people_save_them(prepare, text):
    ruleset = prepare(text, "file")
    assert content(ruleset) == {"suribench.rules": rule(1) + rule(2)}
    assert ruleset.enabled == 2


def test_a_folder_and_a_tarball_give_the_same_archive(prepare):
    files = {
        "._a.rules": b"\0\5",
        "a.rules": rule(1, "dataset:isset,bad,type string,load lists/bad.lst; ").strip(),
        "more/b.rules": rule(2, "filemd5:!good.md5; "),
        "more/good.md5": b"abc\r\n",
        "lists/bad.lst": b"YQ==\n",
        "threshold.config": b"suppress gen_id 1, sig_id 1\n",
        "LICENSE": b"text",
    }
    folder, tarball = prepare(files), prepare(files, "tarball")
    assert (folder.sha256, folder.enabled, folder.notes) == (tarball.sha256, 2, [])
    assert Path(folder.archive).read_bytes() == Path(tarball.archive).read_bytes()
    assert folder.files == list(content(folder)) == ["good.md5", "lists/bad.lst", "suribench.rules", "threshold.config"]
    assert content(folder)["good.md5"] == b"abc\n"
    assert prepare({"lists/bad.lst": b"Yg==\n"}).sha256 != folder.sha256


def test_files_outside_the_set_are_never_packed(prepare, tmp_path):
    (tmp_path / "private").write_text("not for the receiver")
    ruleset = prepare({"a.rules": rule(1, "lua:../private; ") + rule(2, "lua:gone.lua; ")})
    assert ruleset.files == ["suribench.rules"]
    assert ["outside" in ruleset.notes[0], "gone.lua" in ruleset.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("files", "form", "cause"),
    [
        (b"#" + rule(1), "file", "No rule is enabled"),
        (b"", "file", "No rule is enabled"),
        (b"<html>Not found</html>", "file", "not a rules file"),
        (rule(1).decode().encode("utf-16"), "file", "UTF-8"),
        (gzip.compress(rule(1))[:-12], "file", "Cannot read"),
        ({"notes.txt": b"text"}, "folder", r"no \*.rules file"),
        ({"../../a.rules": rule(1)}, "tarball", "leads out"),
        ({"a/a.rules": rule(1, "lua:x; "), "b/b.rules": rule(2, "lua:x; "), "a/x": b"1", "b/x": b"2"}, "folder", "two"),
    ],
)
def test_unusable_rules_are_refused(prepare, files, form, cause):
    with pytest.raises(InputError, match=cause):
        prepare(files, form)


def test_a_broken_rule_among_good_ones_is_left_for_suricata_to_report(prepare):
    assert prepare(rule(1) + b"alret tcp\n", "file").enabled == 2


def test_the_builtin_rules_are_the_same_everywhere(tmp_path):
    ruleset = prepare_rules(None, tmp_path)
    assert ruleset.sha256 == "69e5af5c702840a2f6cb7fe5fcdd8c369d776c3e7f5c542fa5efd5b713e2a56f"
    assert content(ruleset)["suribench.rules"].count(b"suribench-canary") == 5


def test_et_open(shared_data, tmp_path):
    ruleset = prepare_rules(shared_data("et-open"), tmp_path)
    assert (ruleset.enabled, ruleset.files) == (23_635, ["classification.config", "suribench.rules"])
