import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils import head_start

OURS = "ansible_collections.suribench.lab.plugins.modules.nic-ZIP_DEFLATED-none"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Begins a run, and returns its folder of packed modules and what ends it."""
    (source := tmp_path / "collection/plugins/module_utils/deep/nic.py").parent.mkdir(parents=True)
    source.write_text("first")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(head_start, "COLLECTION", tmp_path / "collection")
    monkeypatch.setattr(head_start, "load_common_plugins", lambda: None)
    monkeypatch.setattr(head_start.gc, "freeze", lambda: None)

    def run(name):
        ends = []
        monkeypatch.setattr(head_start, "PACKED_MODULES", packed := tmp_path / name)
        monkeypatch.setattr(head_start.atexit, "register", lambda *call: ends.append(call))
        head_start.take_head_start()
        packed.mkdir(exist_ok=True)
        return packed, lambda: ends[0][0](*ends[0][1:])

    run.source = source
    return run


def test_the_next_run_gets_our_finished_modules_only(run):
    packed, end = run("first")
    for name in (OURS, f"{OURS}-part", f"{OURS}.lock", "ansible.legacy.theirs-ZIP_DEFLATED-none"):
        (packed / name).write_text(name)
    end()
    assert [(file.name, file.read_text()) for file in run("second")[0].iterdir()] == [(OURS, OURS)]


def test_no_module_outlives_a_change_of_its_sources(run):
    packed, end = run("first")
    (packed / OURS).touch()
    end()
    run.source.write_text("second")
    assert not list(run("second")[0].iterdir())


def test_nor_is_one_kept_whose_sources_changed_during_the_run(run):
    packed, end = run("first")
    run.source.write_text("second")
    (packed / OURS).touch()
    end()
    run.source.write_text("first")
    assert not list(run("second")[0].iterdir())


def test_a_cache_that_cannot_be_written_does_no_harm(run, tmp_path):
    (tmp_path / "cache").touch()
    packed, end = run("first")
    (packed / OURS).touch()
    end()
    assert not list(run("second")[0].iterdir())
