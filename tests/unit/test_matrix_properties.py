"""Matrix expansion against a model of GitHub's, and values that survive being written down again."""

import contextlib
import json
from collections import Counter

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils import plain_yaml
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.factors import FACTORS, cell_id, factor_value
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import SHIPPED, read_matrix
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.base import parse_config
from hypothesis import given
from hypothesis import strategies as st
from seeded import seeded

# Settings have no default and no bearing on each other, so they are GitHub's plain variables.
NAMES = [f"config.{letter}" for letter in "abcde"]
VALUES = st.integers(1, 3)


def github(axes, excludes, includes):
    """By its manual: exclude first, then each include extends the original combinations that it does not overwrite."""
    originals = [{}]
    for name, values in axes.items():
        originals = [{**row, name: value} for row in originals for value in values]
    originals = [row for row in originals if not any(all(row[k] == v for k, v in e.items()) for e in excludes)]
    jobs = [dict(row) for row in originals]
    for entry in includes:
        fitting = [n for n, row in enumerate(originals) if all(row.get(k, v) == v for k, v in entry.items())]
        for number in fitting:
            jobs[number].update(entry)
        if not fitting:
            jobs.append(dict(entry))
    return jobs


@st.composite
def matrices(draw):
    axes = draw(st.dictionaries(st.sampled_from(NAMES[:3]), st.lists(VALUES, min_size=1, unique=True), min_size=1))
    matching = st.fixed_dictionaries({}, optional={name: st.sampled_from(values) for name, values in axes.items()})
    entries = st.dictionaries(st.sampled_from(NAMES), VALUES, min_size=1, max_size=3)
    return axes, draw(st.lists(matching.filter(bool), max_size=3)), draw(st.lists(entries, max_size=4))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "m.yml").write_bytes(text if isinstance(text, bytes) else json.dumps({"matrix": text}).encode())
        return read_matrix(tmp_path / "m.yml").cells

    return read


def settings_of(cells):
    return [{name: value for name, value in cell.factors.items() if name in NAMES} for cell in cells]


def once_each(jobs):
    return [job for number, job in enumerate(jobs) if job not in jobs[:number]]


@seeded(200)
@given(matrices())
def test_the_cells_are_githubs_jobs_in_its_order(read, matrix):
    axes, excludes, includes = matrix
    if jobs := github(*matrix):
        assert settings_of(read({**axes, "exclude": excludes, "include": includes})) == once_each(jobs)
    else:
        with pytest.raises(InputError, match="removes every cell"):
            read({**axes, "exclude": excludes})


@seeded(60)
@given(matrices())
def test_a_fixed_value_is_an_axis_of_one_that_new_cells_keep(read, matrix):
    axes, __, includes = matrix
    jobs = [{NAMES[4]: 1} | job for job in github({**axes, NAMES[4]: [1]}, [], includes)]
    assert settings_of(read({**axes, NAMES[4]: 1, "include": includes})) == once_each(jobs)


@seeded(40)
@given(matrices(), st.data())
def test_ids_are_distinct_and_do_not_depend_on_how_the_file_is_arranged(read, matrix, data):
    axes, __, includes = matrix
    shuffled = {name: data.draw(st.permutations(axes[name])) for name in data.draw(st.permutations(list(axes)))}
    cells = read({**axes, "include": includes})
    ids = Counter(cell_id(cell.factors) for cell in cells)
    assert set(ids.values()) == {1}
    for same in ({**shuffled, "include": includes}, {"include": settings_of(cells)}):
        assert Counter(cell_id(cell.factors) for cell in read(same)) == ids


NUMBERS = st.builds(
    "{}{}{}".format,
    st.integers(0, 2000),
    st.sampled_from(["", ".5", ".25", ".125", ",000", ",5", "-7", "e3"]),
    st.sampled_from(["", "k", " M", "g", "ms", "min", "x", "mb", "GiB"]),
)
NUMERIC = ["pps", "mbps", "multiplier", "duration", "load", "memory", "cpus", "config.a.memcap", "config.a.ring-size"]


@seeded(200)
@given(st.sampled_from(NUMERIC), NUMBERS)
def test_a_value_from_the_tables_never_means_something_else_when_typed_again(name, typed):
    try:
        value = factor_value(name, typed)
        again = factor_value(name, str(value))
    except InputError:
        return
    assert again == value


@seeded(100)
@given(st.dictionaries(st.sampled_from("abc"), st.text() | st.sampled_from(["~", "null", "no", "010", "a: b", "#"])))
def test_any_text_reaches_suricata_as_it_was(tree):
    assert parse_config(plain_yaml.dump({"vars": tree}), "t") == {"vars": tree}


PIECES = [b"", b"[", b"]", b"{", b"}", b": ", b"- ", b"\n", b"  ", b"&a ", b"*a ", b"? ", b"!!int ", b"!!set ", b"~"]
PIECES += [b"\xff", b"'", b"---\n", b"include", b"repetitions", b"matrix", b"config", b"!!binary ", b"1"]


@seeded(200)
@given(
    st.sampled_from(["septun", "threads", "search"]),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 12), st.sampled_from(PIECES)), min_size=1, max_size=3),
)
def test_a_mangled_file_gives_whole_cells_or_a_message(read, name, edits):
    text = b"".join(line for line in (SHIPPED / f"{name}.yml").read_bytes().splitlines(True) if line[:1] != b"#")
    for place, length, piece in edits:
        at = place % (len(text) + 1)
        text = text[:at] + piece + text[at + length :]
    with contextlib.suppress(InputError):
        assert all(cell.factors.keys() >= FACTORS.keys() and cell.repetitions > 0 for cell in read(text))
