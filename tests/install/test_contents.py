"""What each route installs."""

import json
import shutil
import sys
import tarfile

import pytest
from installs import make_venv, run
from labs import ROOT, table

EVERY_INSTALL = ["tarball_oldest", "git_oldest", "tarball_newest", "git_newest"]
NEEDED = ("analysis", "ansible.cfg", "files", "inventory", "meta", "playbooks", "plugins", "roles")
WITHOUT_MANUAL = ("action", "doc_fragments", "module_utils", "plugin_utils", "__pycache__")


def sources(*paths):
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", *paths, cwd=ROOT).succeeded()
    return set(listed.output.splitlines())


def test_the_tarball_holds_only_sources(tarball):
    with tarfile.open(tarball) as archive:
        names = {member.name for member in archive if not member.isdir()}
    assert names - sources() == {"MANIFEST.json", "FILES.json"}
    assert not [name for name in names if name.startswith(("collections", "tests", "."))]


@pytest.mark.parametrize("install", EVERY_INSTALL, indirect=True)
def test_the_collection_is_whole_and_no_link_leads_out_or_around(install):
    assert not [name for name in sources(*NEEDED) if not (install.collection / name).exists()]
    for link in filter(lambda path: path.is_symlink(), install.collection.rglob("*")):
        assert install.collection in link.resolve().parents and link.resolve() not in link.parents


@pytest.mark.parametrize("install", ["git_oldest", "tarball_newest"], indirect=True)
def test_ansible_doc_shows_every_role_and_plugin(install):
    def documented(kind, paths):
        names = {f"suribench.lab.{path.stem}" for path in paths}
        output = install.run("ansible-doc", "--type", kind, "--json", *names).succeeded().output
        # ansible-core 2.22 first warns of a collection of its own.
        shown = json.loads(output[output.index("{") :])
        assert names and shown.keys() == names
        return shown.values()

    for role in documented("role", (ROOT / "roles").iterdir()):
        assert role["entry_points"]["main"]["short_description"]
    for folder in filter(lambda path: path.name not in WITHOUT_MANUAL, ROOT.glob("plugins/*/")):
        for plugin in documented(folder.name.removesuffix("s"), folder.glob("*.py")):
            assert plugin["doc"]["short_description"]
    routes = (ROOT / "meta/runtime.yml").read_text()
    for action in ROOT.glob("plugins/action/*.py"):
        assert (ROOT / "plugins/modules" / action.name).exists() or f"suribench.lab.{action.stem}}}" in routes


def test_the_package_summarizes_without_ansible(tarball_oldest, tmp_path):
    source = shutil.copytree(tarball_oldest.collection / "analysis", tmp_path / "source")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=tmp_path).succeeded()
    shutil.rmtree(source)
    wheel = next(tmp_path.glob("suribench-*.whl"))
    bin = make_venv(sys.executable, tmp_path / "venv", wheel, "--constraint", ROOT / "requirements.txt")
    assert "No module named 'ansible'" in run(bin / "python", "-c", "import ansible", cwd=tmp_path).output

    results = ROOT / "tests/analysis/format-1"
    run(bin / "suribench", "summarize", results, "--out", "out", cwd=tmp_path).succeeded()
    assert len(table(tmp_path / "out/trials.csv")) == len(list(results.glob("trials/*/trial.json"))) > 0
    assert "Plotly" in (tmp_path / "out/report.html").read_text()
