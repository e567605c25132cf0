"""Past a limit comes a message that names it. docs/reference/matrix.md lists them."""

import gzip
import shutil
from types import SimpleNamespace

import pytest
from analysis.samples import counters, eve_record, replay_log, stats_record
from ansible_collections.suribench.lab.analysis.suribench import InputError as LogError
from ansible_collections.suribench.lab.analysis.suribench.logs import files, trial_from_logs
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import read_matrix
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata import rule_files
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.sensor import read_sensor
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.rules import prepare_rules
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic import capture
from ansible_collections.suribench.lab.plugins.plugin_utils.traffic.trace import prepare_trace
from archive_samples import hard_link, plain, tarball
from packet_samples import ethernet, ip, pcap

MIB = 1 << 20
RULE = b"alert tcp any any -> any any (sid:1;)\n"
CAPTURE = pcap([ethernet(ip(data=bytes(1000)))] * 1000)
HUNDRED = list(range(1, 101))
LAUGHS = "a0: &a0 [ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


def read_base(path):
    return read_sensor(path.name, path)


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("read", [read_matrix, read_base])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "aliases that make it larger than 4 MiB"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 50}]", "aliases"),
        ("matrix: &a {config: *a}", "aliases"),
        ("- " * 100_000, "deeper than 50 levels"),
        ("#" * (4 * MIB + 1), "larger than 4 MiB"),
    ],
    ids=["aliases of aliases", "aliases of long text", "an alias of itself", "nesting", "size"],
)
def test_yaml_that_explodes(tmp_path, read, text, message):
    with pytest.raises(InputError, match=rf"big\.yml.*{message}"):
        read(written(tmp_path / "big.yml", text))


def test_an_alias_repeats_an_entry_with_its_repetitions(tmp_path):
    text = "matrix: {load: [1], include: [&nine {repetitions: 9}, {repetitions: 2}, *nine]}"
    assert [cell.repetitions for cell in read_matrix(written(tmp_path / "m.yml", text)).cells] == [9]


@pytest.mark.parametrize("last", ["include: 0.yaml", "vars: {}"], ids=["circle", "fan"])
def test_includes_that_explode(tmp_path, last):
    for number in range(12):
        written(tmp_path / f"{number}.yaml", f"include: {[f'{number + 1}.yaml'] * 9}")
    written(tmp_path / "12.yaml", last)
    with pytest.raises(InputError, match="maximum of 50 includes"):
        read_base(tmp_path / "0.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("matrix: " + str({f"config.{n}": HUNDRED for n in range(100)}), "100,000 cells"),
        (f"repetitions: 100k\nmatrix: {{load: {HUNDRED}}}", "1,000,000 trials"),
        (
            "matrix: " + str({"load": HUNDRED, "pps": HUNDRED} | {f"config.{n}": 1 for n in range(500)}),
            "5,000,000 values",
        ),
    ],
    ids=["cells", "trials", "values"],
)
def test_a_matrix_that_is_too_large(tmp_path, text, message):
    with pytest.raises(InputError, match=f"{message}, the (size|nesting) limit"):
        read_matrix(written(tmp_path / "m.yml", text))


@pytest.mark.parametrize(
    "content",
    [
        RULE + bytes(MIB),
        gzip.compress(RULE + bytes(MIB)) * 1000,
        tarball(plain("a.rules", RULE), plain("unused", bytes(MIB))),
        tarball(plain("a" * MIB + ".rules", RULE)),
        tarball(plain("a.rules", RULE * 2000), *(hard_link(f"{n}.rules", "a.rules") for n in range(20))),
    ],
    ids=["plain", "gzip", "member", "name", "links"],
)
def test_rules_that_explode(tmp_path, monkeypatch, content):
    monkeypatch.setattr(rule_files, "MOST_BYTES", MIB)
    with pytest.raises(InputError, match="more than 1 MiB, the size limit"):
        prepare_rules(written(tmp_path / "rules", content), tmp_path / "cache")


def test_a_capture_that_is_too_large_is_not_read(tmp_path):
    with (tmp_path / "sparse.pcap").open("wb") as file:
        file.truncate(65 << 30)
    with pytest.raises(InputError, match="about 65 GiB, and the limit is 64 GiB"):
        prepare_trace(tmp_path / "sparse.pcap", tmp_path / "cache")


def test_a_capture_that_explodes_is_judged_by_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "_SAMPLE_BYTES", MIB)
    monkeypatch.setattr(capture, "MOST_BYTES", 100 * MIB)
    # Counting to the end would meet the damage there.
    zeros = written(tmp_path / "zeros.gz", gzip.compress(bytes(MIB)) * 1000 + b"damage")
    assert capture.unpacked_size(zeros, enough=1 << 40) > 100 * MIB


@pytest.mark.parametrize("content", [CAPTURE, gzip.compress(CAPTURE)], ids=["plain", "gzip"])
def test_a_capture_that_will_not_fit_the_cache_says_so_first(tmp_path, monkeypatch, content):
    source, cache = written(tmp_path / "trace", content), tmp_path / "cache"
    monkeypatch.setattr(shutil, "disk_usage", lambda __: SimpleNamespace(free=257 * MIB))
    with pytest.raises(InputError, match=rf"needs about 257\.\d\d MB in {cache}, which has 257\.00 MB free"):
        prepare_trace(source, cache)
    assert not list(cache.glob("*/*.pcap"))
    monkeypatch.setattr(shutil, "disk_usage", lambda __: SimpleNamespace(free=258 * MIB))
    prepared = prepare_trace(source, cache)
    monkeypatch.setattr(shutil, "disk_usage", lambda __: SimpleNamespace(free=0))
    assert prepare_trace(source, cache) == prepared


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("eve.json", "a line of more than 64 MiB"),
        ("stats.log", "a record of more than 64 MiB"),
        ("console.log", "holds more than 1 MiB"),
    ],
)
def test_a_compressed_log_without_line_ends(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(files, "MOST_TEXT_BYTES", MIB)
    written(tmp_path / f"{name}.gz", gzip.compress(b"x" * MIB) * 1000)
    with pytest.raises(LogError, match=rf"{name}\.gz .*{message}, the size limit"):
        trial_from_logs(tmp_path, "t", {})


def test_the_limit_is_on_a_line_and_not_on_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_PIECE_BYTES", 2 * MIB)
    written(tmp_path / "eve.json", f'{{"payload":"{"x" * MIB}"}}\n' * 5 + eve_record(1, counters(7)))
    written(tmp_path / "tcpreplay.log", "Warning: Unable to send packet\n" * 100_000 + replay_log(7))
    assert trial_from_logs(tmp_path, "t", {}).measures["loss_percent"] == 0


def test_lines_made_to_stall_a_pattern_are_read(tmp_path):
    """A pattern that backtracks would take hours on these."""
    rejected = 'error parsing signature "" from file ' * 50_000
    written(tmp_path / "console.log", f"E: {rejected}\n{'1' * MIB}\n")
    written(tmp_path / "stats.log", f"{stats_record(1, counters(7))}decoder.pkts |{' ' * MIB}\n")
    assert trial_from_logs(tmp_path, "t", {}).measures["decoded"] == 7
    rules = b"alert tcp " + b"->" * MIB + b"\n" + b"(dataset:" * 100_000 + b";lua:" + b" " * MIB + b";\n" + RULE
    assert prepare_rules(written(tmp_path / "a.rules", rules), tmp_path / "cache").enabled == 3
