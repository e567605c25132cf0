"""Results that a release has stored open, whole, in every later one. Never edit the folders."""

import csv
import hashlib
import json
from pathlib import Path
from statistics import median

import pytest
from ansible_collections.suribench.lab.analysis.suribench import compare, load, summarize
from ansible_collections.suribench.lab.analysis.suribench.store import read_sweep
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.factors import cell_id, complete

FORMAT_1 = Path(__file__).with_name("format-1")
SEARCH = Path(__file__).with_name("format-1-search")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_format_1_gives_every_figure_that_its_release_gave(tmp_path):
    summarize(FORMAT_1, tmp_path)
    assert len(rows(tmp_path / "trials.csv")) == 24
    for then, now in zip(rows(FORMAT_1 / "summary.csv"), rows(tmp_path / "summary.csv"), strict=True):
        assert then.items() <= now.items()


def test_a_stored_search_keeps_its_figures_and_has_no_capacity(tmp_path):
    assert "takes 17,663 packets/s" in summarize(SEARCH, tmp_path)
    ((then,), (now,)) = rows(SEARCH / "summary.csv"), rows(tmp_path / "summary.csv")
    assert then.items() <= now.items() and now["capacity_pps"] == now["capacity_limit"] == ""
    assert len(rows(tmp_path / "trials.csv")) == 7
    assert compare(SEARCH, SEARCH).outcome == 0


@pytest.mark.parametrize("cell", read_sweep(FORMAT_1)["cells"], ids=lambda cell: cell["id"])
def test_a_cell_of_format_1_keeps_its_id_and_so_resumes(cell):
    assert cell_id(complete(cell["factors"])) == cell["id"]


def test_the_folder_is_as_its_release_wrote_it():
    content = b"".join(path.read_bytes() for path in sorted(FORMAT_1.rglob("*")) if path.is_file())
    assert hashlib.sha256(content).hexdigest() == "3deb986d4fca8dec1e5a1e7df0ad6ed4f7556460077918a8736cb1142d39b433"


def test_the_tables_hold_the_numbers_of_the_records(tmp_path):
    """From the files alone. Of six values, the 95% interval of the median runs from the least to the most."""
    summarize(FORMAT_1, tmp_path)
    records = {path.parent.name: json.loads(path.read_text()) for path in FORMAT_1.glob("trials/*/trial.json")}
    for row in rows(tmp_path / "trials.csv"):
        measures = records[row["trial"]]["measures"]
        assert {name: float(row[name]) for name in measures} == pytest.approx(measures)
    for cell, row in zip(read_sweep(FORMAT_1)["cells"], rows(tmp_path / "summary.csv"), strict=True):
        trials = [record["measures"] for record in records.values() if record["cell"] == cell["id"]]
        for name in trials[0]:
            values = [measures[name] for measures in trials]
            found = [float(row[name + end]) for end in ("_low", "", "_high")]
            assert found == pytest.approx([min(values), median(values), max(values)]), name


def test_format_1_says_what_it_cannot_know():
    results, comparison = load(FORMAT_1), compare(FORMAT_1, FORMAT_1)
    assert results.trials[["lost_time_s", "alerts_discarded"]].isna().all(axis=None)
    for notes in (results.notices, comparison.notes):
        assert any("whether a busy host caused their loss, or which signatures fired" in note for note in notes)


def test_a_sweep_of_format_1_can_be_resumed():
    assert read_sweep(FORMAT_1, to_resume=True)["finished"]
