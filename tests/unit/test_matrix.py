import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.factors import FACTORS, cell_id
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import SHIPPED, find_matrix, read_matrix


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "m.yml").write_bytes(text.encode(encoding))
        return read_matrix(tmp_path / "m.yml")

    return read


def rows(matrix, *names):
    return [tuple(cell.factors.get(name) for name in names) for cell in matrix.cells]


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("setup: Bare", "setup", "bare"),
        ("Capture-Threads: '2'", "capture_threads", 2),
        ("pps: 20k", "pps", 20000),
        ("pps: 1.5M", "pps", 1500000),
        ("pps: 20,000", "pps", 20000),
        ("config.detect.inspection-recursion-limit: 3k", "config.detect.inspection-recursion-limit", 3000),
        ("pps: 1_000_000", "pps", 1000000),
        ("pps: 2e4", "pps", 20000),
        ("pps: 20 kpps", "pps", 20000),
        ("mbps: 512M", "mbps", 512),
        ("mbps: 2.5 Gbit/s", "mbps", 2500),
        ("multiplier: 0.5x", "multiplier", 0.5),
        ("duration: 2min", "duration", 120),
        ("duration: 500ms", "duration", 0.5),
        ("suricata: 4.10", "suricata", "4.10"),
        ("xdp: off", "xdp", "none"),
        ("cluster_type: QM", "cluster_type", "cluster_qm"),
        ("trace: ./a/../b.pcap", "trace", "b.pcap"),
        ("trace: '{{ x }} $(y).pcap'", "trace", "{{ x }} $(y).pcap"),
        ("home_net: '[10.0.0.1/8, !10.1.0.0/16]'", "home_net", "10.0.0.0/8,!10.1.0.0/16"),
        ("home_net: [[10.0.0.0/8, 'fd00::/8']]", "home_net", "10.0.0.0/8,fd00::/8"),
        ("home_net: ANY", "home_net", "any"),
        ("config.stream.memcap: 512M", "config.stream.memcap", "512mb"),
        ("config.stream.memcap: 1 GiB", "config.stream.memcap", "1gb"),
        ("config.af-packet.ring-size: 400k", "config.af-packet.ring-size", 400000),
        ("config.af-packet.ring-size: 400,000", "config.af-packet.ring-size", 400000),
        ("config.af-packet.block-size: 1mb", "config.af-packet.block-size", 1048576),
        ("config.vars.port-groups.HTTP_PORTS: 80,443", "config.vars.port-groups.HTTP_PORTS", "80,443"),
        (f"config.sensor-name: {'9' * 20}", "config.sensor-name", "9" * 20),
        ("config.stream.midstream: True", "config.stream.midstream", "yes"),
        ("config: {stream: {midstream: off}}", "config.stream.midstream", "no"),
    ],
)
def test_a_value_means_what_was_meant(read, line, name, value):
    assert rows(read(f"matrix:\n  {line}"), name) == [(value,)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(read, encoding):
    assert rows(read("# é\r\nmatrix:\r\n  load: [1, 2]\r\n", encoding), "load") == [(1,), (2,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("matrix: {laod: 1}", "Did you mean 'load'"),
        ("matrix: {stream.memcap: 1gb}", "config.KEY"),
        ("matrix: {load: []}", "axis load is empty"),
        ("matrix: {load: }", "load has an empty value"),
        ("matrix: {pps: 1k, mbps: 5}", "pps and mbps are both set"),
        ("matrix: {pps: [1k], mbps: 5, include: [{mbps: 5}]}", "pps and mbps are both set"),
        ("matrix: {loops: 2, duration: 5}", "loops and duration are both set"),
        ("matrix: {pps: [10,000, 20,000]}", "a comma separates values"),
        ("matrix: {pps: [1,500, 2,500]}", "has 500 twice"),
        ("matrix: {pps: 20.000}", "could be 20000 or 20"),
        ("matrix:\n  load: 1,2", "several go in brackets"),
        ("matrix:\n  multiplier: 1,5", "cannot be '1,5'"),
        ("matrix:\n  mbps: 100,200,400", "go in brackets"),
        ("matrix:\n  pps: 100 200", "go in brackets"),
        ("matrix: {mbps: 100MB/s}", "means bytes"),
        ("matrix:\n\u00a0\u00a0load: 1", "non-breaking"),
        ("matrix: {load: 1.5}", "whole number"),
        ("matrix: {pps: -5}", "positive"),
        ("matrix: {pps: .inf}", "positive"),
        ("matrix: {runmode: worker}", "workers, autofp, single"),
        ("matrix: {home_net: 10.0.0/8}", "networks such as"),
        ("matrix:\n  load: 1\n  load: 2", "line 3 sets 'load' again"),
        ("matrix:\n\tload: 1", "line 2 is not valid YAML"),
        ("matrix:\n  trace: {{ x }}", "in quotes"),
        ("matrix: !!set [load]", "the tag !!set"),
        ("repetitions:\nmatrix: {load: 1}", "repetitions cannot be empty"),
        ("load: 1", "Indent it"),
        ("repetition: 3\nmatrix: {load: 1}", "Did you mean 'repetitions'"),
        ("repetitions: 0\nmatrix: {load: 1}", "above 0"),
        ("matrix: {repetitions: 3}", "top level"),
        ("", "no matrix file"),
        ("matrix: {load: [1, 2], exclude: [{load: 3}]}", "matches no cell"),
        ("matrix: {load: [1], exclude: [{load: 1}]}", "removes every cell"),
    ],
)
def test_a_mistake_gets_a_message(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_missing_file_is_named(read):
    with pytest.raises(InputError, match=r"gone\.pcap, which does not exist"):
        read("matrix: {load: 1}").file("trace", "gone.pcap")


def test_exclude_matches_partly_and_include_extends_or_adds(read):
    matrix = read("""
repetitions: 2
matrix:
  load: [1, 4]
  runmode: [workers, autofp]
  pps: 1k
  exclude:
    - {load: 4, runmode: AutoFP}
  include:
    - {loops: 2}
    - {load: 4, loops: 3, repetitions: 9}
    - {load: 8}
    - {load: 1, mbps: 5}
""")
    assert rows(matrix, "load", "runmode", "loops", "pps", "mbps") == [
        (1, "workers", 2, 1000, None),
        (1, "autofp", 2, 1000, None),
        (4, "workers", 3, 1000, None),
        (8, "workers", 1, 1000, None),
        (1, "workers", 1, None, 5),
    ]
    assert [cell.repetitions for cell in matrix.cells] == [2, 2, 9, 2, 2]


def test_without_axes_each_include_entry_is_a_cell(read):
    matrix = read("matrix: {pps: 1k, include: [{load: 1}, {load: 2}, {loops: 5}, {load: 2, loops: 3}]}")
    assert rows(matrix, "pps", "load", "loops") == [(1000, 1, 1), (1000, 2, 1), (1000, 1, 5), (1000, 2, 3)]


def test_cells_that_mean_the_same_run_once(read):
    matrix = read("matrix: {runmode: [workers, autofp], worker_threads: [1, 2]}")
    assert rows(matrix, "runmode", "worker_threads") == [("workers", None), ("autofp", 1), ("autofp", 2)]
    assert "only under runmode autofp" in matrix.notes[0]


def test_a_cell_keeps_its_id_whether_or_not_defaults_are_written(read):
    (short,), (long,) = read("matrix: {pps: 20k}").cells, read("matrix: {pps: 20000, load: 1, setup: bare}").cells
    assert cell_id(short.factors) == cell_id(long.factors) == cell_id({"pps": 20000, "loops": 1})
    assert list(short.factors) == list(FACTORS)


def test_shipped_matrices_are_found_by_name_and_valid():
    sizes = {path.stem: len(read_matrix(find_matrix(path.stem)).cells) for path in SHIPPED.glob("*.yml")}
    assert sizes.items() >= {"default": 4, "septun": 7}.items()
    with pytest.raises(InputError, match=r"default, .*septun"):
        find_matrix("septum")
