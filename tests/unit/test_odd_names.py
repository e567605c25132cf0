"""Users' text stays text. tests/lab/test_odd_names.py puts such names through a whole sweep."""

import json

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import find_matrix, read_matrix
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.rules import prepare_rules
from labs import ROOT, Lab

RULE = b"alert ip any any -> any any (sid:1;)\n"


@pytest.mark.parametrize("name", ["[ab].pcap", "*.pcap", "$HOME.pcap", "~nobody here.pcap", "{{ a }}.pcap"])
def test_a_path_is_no_pattern(tmp_path, name):
    folder = tmp_path / name
    folder.mkdir()
    for file in (name, "a.pcap"):
        (folder / file).touch()
    (folder / "[m].yml").write_text(json.dumps({"matrix": {"trace": name}}))
    matrix = read_matrix(find_matrix(str(folder / "[m].yml")))
    assert matrix.file("trace", matrix.cells[0].factors["trace"]) == folder / name


def test_a_name_that_is_not_utf_8_can_be_recorded(tmp_path):
    (tmp_path / "a.rules").write_bytes(RULE.replace(b"sid", b"lua:caf\xe9.lua; sid"))
    (note,) = prepare_rules(tmp_path / "a.rules", tmp_path / "cache").notes
    assert b"refers to caf\\xe9.lua" in note.encode()


@pytest.mark.parametrize(("value", "cause"), [("my results", "was cut at a space"), ("{{x}}", "for a template")])
def test_a_value_that_ansible_has_misread_is_refused(value, cause):
    """The matrix does not exist, so no lab starts either way."""
    lab = Lab("none", ROOT / "inventory", "receiver", "sender", {})
    assert cause in lab.play("sweep.yml", "-e", f"results={value}", matrix="absent").error
