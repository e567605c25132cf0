"""One sweep in which every name that a user chooses would do harm as a command, a template, a pattern or markup."""

import html
import json
import shutil
from dataclasses import replace

import pytest
from labs import ROOT
from packet_samples import ethernet, ip, pcap

pytestmark = pytest.mark.shares_machine

ODD = """-é 日本 it's "so" $(touch odd-ran) `x`; {{ 6*7 }} {% x %} [a]* <b>"""
PACKETS = 200
RULE = 'alert udp any any -> any any (content:"hello"; sid:1;)\n'
RULES = [f"{ODD}.rules", f"{ODD} folder", f"{ODD}.tar.gz"]
EVE = {"enabled": "yes", "filename": "eve.json", "types": ["alert"]}


@pytest.fixture(scope="session")
def run(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd") / ODD
    (folder / RULES[1]).mkdir(parents=True)
    for file in (folder / RULES[0], folder / RULES[1] / RULES[0]):
        file.write_text(RULE)
    shutil.make_archive(folder / ODD, "gztar", folder / RULES[1])
    (folder / f"{ODD}.pcap").write_bytes(pcap([ethernet(ip())] * PACKETS))
    factors = {
        "rules": RULES,
        "trace": f"{ODD}.pcap",
        "base_config": f"{ODD}.yaml",
        "tuning": ODD,
        "config.sensor-name": ODD,
        "config.outputs.eve-log.filename": f"{ODD}.json",
    }
    documents = {
        f"{ODD}.yml": {"repetitions": 1, "matrix": factors},
        f"{ODD}.yaml": {"vars": {}, "include": f"{ODD} outputs.yaml"},
        f"{ODD} outputs.yaml": {"outputs": [{"eve-log": EVE}]},
    }
    for name, document in documents.items():
        (folder / name).write_text(json.dumps(document, ensure_ascii=False))

    # Ansible takes what follows -e for a template, unless it is marked as docs/reference/matrix.md shows.
    paths = {"matrix": f"{ODD}.yml", "results": f"{ODD} results", "sweep_cache": f"{ODD} cache"}
    marked = ", ".join(f"{name}: !unsafe {json.dumps(str(folder / path))}" for name, path in paths.items())
    done = lab.play("sweep.yml", "-e", f"{{{marked}}}", tuning_profiles={ODD: {"capture_threads": 1}})
    for host in (lab.receiver, lab.sender):
        done.seen[host] = lab.ssh(host, "find /home /root /tmp /var/lib/suribench -name odd-ran")
    return replace(done.succeeded(), results=folder / paths["results"])


def test_each_form_of_the_rules_sees_the_whole_trace(run):
    assert sorted((row["rules"], row["status"], row["decoded"], row["alerts"]) for row in run.valid()) == sorted(
        (f"'{rules}", "ok", PACKETS, PACKETS) for rules in RULES
    )


def test_suricata_gets_the_settings_as_they_were_typed(run):
    for row in run.valid():
        first, *__ = (run.results / "trials" / row["trial"] / f"{ODD}.json").read_text().splitlines()
        assert json.loads(first)["host"] == ODD


def test_the_terminal_the_record_and_the_report_show_them_as_text(run):
    assert f"Plan for {ODD}.yml" in run.output and f"Results in {run.results}" in run.output
    assert (run.sweep["matrix"]["name"], list(run.sweep["provenance"]["tuning"])) == (ODD, [ODD])
    page = (run.results / "report.html").read_text()
    assert ODD in html.unescape(page) and "[a]* <b>" not in page


def test_nothing_ran_or_was_written_elsewhere(run, lab):
    folder = run.results.parent
    assert list(folder.parent.iterdir()) == [folder] and list((folder / f"{ODD} cache").glob("*/*.pcap"))
    assert not [*ROOT.glob("odd-ran"), *ROOT.glob("playbooks/odd-ran"), *folder.rglob("odd-ran")]
    assert run.seen == {lab.receiver: "", lab.sender: ""}
