"""A record that was edited or damaged gives a message that names it, and never a traceback or a wrong number."""

import json
import shutil
from pathlib import Path

import pytest
from ansible_collections.suribench.lab.analysis.suribench import InputError, load
from ansible_collections.suribench.lab.analysis.suribench.cli import main
from ansible_collections.suribench.lab.analysis.suribench.store import read_sweep

TRIAL, SWEEP = "trials/10026218d7-r001-a1/trial.json", "sweep.json"
ABSENT = object()


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "results")


@pytest.fixture
def refusal(results, capsys):
    def refusal():
        assert main(["summarize", str(results)]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refusal


def edit(file, path, value):
    node = record = json.loads(file.read_text())
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in parents:
        node = node[key]
    node[last] = value
    if value is ABSENT:
        del node[last]
    file.write_text(json.dumps(record))


@pytest.mark.parametrize(
    ("name", "path", "value", "cause"),
    [
        (TRIAL, "measures.alerts", "n/a", "$.measures"),
        (TRIAL, "measures.alerts", "94", "$.measures"),
        (TRIAL, "measures.alerts", True, "$.measures"),
        (TRIAL, "measures.cpu_percent", float("nan"), "not JSON"),
        (TRIAL, "measures.decoded", 84736, "unaccounted does not follow"),
        (TRIAL, "measures.loss_percent", 0, "loss_percent does not follow"),
        (TRIAL, "measures.sent", None, "no count of sent"),
        (TRIAL, "measures", ABSENT, "no measures"),
        (TRIAL, "status", "OK", "$.status"),
        (TRIAL, "status", ABSENT, "no status"),
        (TRIAL, "loss_free", "false", "$.loss_free"),
        (TRIAL, "shortfalls", "loss", "$.shortfalls"),
        (TRIAL, "factors.pps", [1], "$.factors"),
        (TRIAL, "series.decoded.values", [1], "series decoded"),
        (TRIAL, "probe", {"kind": "short"}, "pps"),
        (TRIAL, "format", 2, "Upgrade suribench"),
        (SWEEP, "format", 2, "Upgrade suribench"),
        (SWEEP, "format", "1", "no format number"),
        (SWEEP, "cells.0.id", ABSENT, "$.cells[0]"),
        (SWEEP, "cells.0.repetitions", "six", "$.cells[0].repetitions"),
        (SWEEP, "matrix", "default", "$.matrix"),
        (SWEEP, "provenance", None, "$.provenance"),
        (SWEEP, "search", {"min_pps": 1}, "$.search"),
    ],
)
def test_an_edited_value(results, refusal, name, path, value, cause):
    edit(results / name, path, value)
    message = refusal()
    assert str(results / name) in message and cause in message


@pytest.mark.parametrize("name", [TRIAL, SWEEP])
@pytest.mark.parametrize("content", [b"", bytes(100), b'{"format":1,"id', b"[]", "{}".encode("utf-16")])
def test_a_damaged_file(results, refusal, name, content):
    (results / name).write_bytes(content)
    message = refusal()
    assert str(results / name) in message and "Restore it" in message


def test_a_copied_trial_does_not_count_twice(results, refusal):
    shutil.copytree((results / TRIAL).parent, results / "trials/a copy")
    assert "a copy hold the same trial" in refusal()


def test_one_trial_cannot_relabel_its_cell(results, refusal):
    edit(results / TRIAL, "factors.pps", 5)
    assert "differ in pps" in refusal()


@pytest.mark.parametrize("path", ["created", "matrix.path", "provenance.rules.builtin.sha256", "provenance.hosts"])
def test_what_only_a_resumed_sweep_needs(results, path):
    edit(results / SWEEP, path, ABSENT)
    assert read_sweep(results)
    with pytest.raises(InputError, match=f"missing required field `{path.rpartition('.')[2]}`"):
        read_sweep(results, to_resume=True)


def test_an_editors_saving_and_a_later_releases_fields_change_nothing(results):
    before = load(results).summary
    for name in (TRIAL, SWEEP):
        record = {"later": [1], **json.loads((results / name).read_text())}
        (results / name).write_text(json.dumps(record, indent=4), encoding="utf-8-sig", newline="\r\n")
    assert load(results).summary.equals(before)
