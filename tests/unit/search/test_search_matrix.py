import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.campaigns.search.matrix import (
    read_search,
    read_settings,
    size_in_words,
)
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "m.yml").write_text(text)
        return read_search(tmp_path / "m.yml")

    return read


def test_settings_are_read_as_people_type_them(read):
    matrix = read('search: {min_pps: 5k, Max-PPS: "1,200,000", resolution: 2.5 %, probe_s: 1min}\nmatrix: {load: 2}')
    settings = read_settings(matrix)
    assert (settings.min_pps, settings.max_pps, settings.resolution, settings.probe_s) == (5000, 1_200_000, 0.025, 60)
    assert "1 search from 5,000 to 1,200,000 packets/s, with probes of 60 s" in size_in_words(matrix)


def test_a_probe_lasts_until_an_overload_by_the_resolution_shows(read):
    settings = read_settings(read("search: {resolution: 0.01, probe_s: 1}\nmatrix: {load: 1}"))
    assert (settings.short_s, settings.probe_s) == (5, 5)


def test_a_fixed_rate_is_noted_and_repetitions_count_where_given(read):
    matrix = read("repetitions: 3\nmatrix: {mbps: 100, runmode: [workers, autofp]}")
    assert [cell.repetitions for cell in matrix.cells] == [3, 3]
    assert any("does not use the matrix's mbps" in note for note in matrix.notes)


@pytest.mark.parametrize(
    ("factors", "note"),
    [
        ("pps: [1k, 2k]", "does not use the matrix's pps"),
        ("include: [{pps: 1k, loops: 2}, {mbps: 5, duration: 3}]", "does not use the matrix's duration and loops"),
        ("generator: [tcpreplay, offline, iperf_udp], pps: 1k", "cannot use generator: iperf_udp, offline"),
        ("profile: [none, cpu]", "a profiler would lower the rates"),
        ("flows: shared", "needs new flows"),
    ],
)
def test_a_sweeps_matrix_gives_one_search_for_each_sensor(read, factors, note):
    matrix = read(f"matrix: {{{factors}}}")
    assert [cell.factors for cell in matrix.cells] == [cell.factors for cell in read("matrix: {load: 1}").cells]
    assert any(note in text for text in matrix.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("matrix: {generator: offline}", "cannot use generator: offline"),
        ("search: {min_pps: 2m, max_pps: 1m}\nmatrix: {load: 1}", "above its max_pps"),
        ("search: {resolution: 500}\nmatrix: {load: 1}", "with its sign"),
        ("search: {resolution: 0.5}\nmatrix: {load: 1}", "with its sign"),
        ("search: {max_pps: [1k, 2k]}\nmatrix: {load: 1}", "write one value"),
        ("search: {max: 1k}\nmatrix: {load: 1}", "takes min_pps, max_pps, resolution, probe_s"),
    ],
)
def test_what_a_search_cannot_mean_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
