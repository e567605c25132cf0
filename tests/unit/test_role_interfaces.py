"""What someone else's playbook can rely on: a role's argument_specs.yml tells all that the role takes."""

import re
from functools import cache
from pathlib import Path

import jinja2
import pytest
import yaml
from jinja2 import nodes

ROOT = Path(__file__).parents[2]
ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())
# The stages of a sweep hand each other groups and facts, so only the playbooks order them.
STANDALONE = [role for role in ROLES if role != "sweep"]
# An inventory sets these for the whole product.
UNPREFIXED = {"allow_reboot", "test_interfaces", "suricata_builds"}
ANSIBLES = {
    *("ansible_check_mode", "ansible_failed_result", "ansible_playbook_python", "inventory_dir", "inventory_hostname"),
    *("role_path", "item", "loop", "omit", "undef", "lookup", "query", "dict", "range"),
}
CONDITIONS = ("when", "until", "changed_when", "failed_when", "that")


@cache
def load(file):
    return yaml.load(file.read_text(), yaml.CSafeLoader) if file.exists() else {}


def specs(role):
    return load(ROOT / "roles" / role / "meta/argument_specs.yml")["argument_specs"]


def options(role):
    return {name: option for entry in specs(role).values() for name, option in entry.get("options", {}).items()}


def defaults(role):
    return load(ROOT / "roles" / role / "defaults/main.yml")


def entries(value):
    """Each key and its value, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from entries(child)


def tasks(role):
    return [load(file) for file in sorted((ROOT / "roles" / role).glob("tasks/*.yml"))]


def private(role):
    return load(ROOT / "roles" / role / "vars/main.yml")


def values(tree, *keys):
    return [value for key, value in entries(tree) if key.removeprefix("ansible.builtin.") in keys]


def included(tree):
    calls = values(tree, "include_role", "import_role")
    return {(call["name"].removeprefix("suribench.lab."), call.get("tasks_from", "main")) for call in calls}


def facts_set(role):
    return {name for facts in values(tasks(role), "set_fact") for name in facts}


def made(role):
    """The variables that a role sets."""
    scoped = {name for names in values(tasks(role), "vars") for name in names}
    return {*private(role), *values(tasks(role), "register", "loop_var"), *facts_set(role), *scoped}


def templates(role):
    for key, value in entries([tasks(role), defaults(role), private(role)]):
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str):
                yield f"{{{{ {text} }}}}" if key in CONDITIONS else text
    yield from (file.read_text() for file in (ROOT / "roles" / role).glob("templates/*"))


def read(role):
    """The variables that a role reads."""
    found = set()
    for template in templates(role):
        # Unlike Ansible, Jinja takes a backslash for an escape.
        names = list(jinja2.Environment().parse(template.replace("\\", "")).find_all(nodes.Name))
        found |= {name.name for name in names} - {name.name for name in names if name.ctx != "load"}
    return found


@pytest.mark.parametrize("role", STANDALONE)
def test_a_role_reads_its_options_and_nothing_that_an_earlier_play_must_set(role):
    published = {name for other, __ in included(tasks(role)) for name in facts_set(other) if name[0] != "_"}
    gathered = {"ansible_facts"} if values(tasks(role), "setup") else set()
    assert read(role) - made(role) - published - gathered - ANSIBLES - set(options(role)) == set()
    assert (set(options(role)) | set(private(role))) - read(role) == set()


@pytest.mark.parametrize("role", STANDALONE)
def test_variables_carry_the_name_of_their_role(role):
    others = {name for other, __ in included(tasks(role)) if other in ROLES for name in options(other)}
    names = (made(role) | set(options(role))) - others - UNPREFIXED - {"ansible_become"}
    assert {name for name in names if not re.match(f"(__)?{role}_", name)} == set()
    assert {name for name in private(role) if not name.startswith("__")} == set()


@pytest.mark.parametrize("role", ROLES)
def test_defaults_and_specs_agree(role):
    assert set(defaults(role)) - set(options(role)) == set()
    for entry in specs(role).values():
        for name, option in entry.get("options", {}).items():
            assert option["description"] and option["type"], name
            if option.get("required"):
                assert name not in defaults(role)
            elif "default" in option:
                # Ansible applies no default from a spec.
                assert option["default"] == defaults(role)[name], name
            elif name.startswith(f"{role}_"):
                default = defaults(role)[name]
                assert default is None or isinstance(default, list | dict) or "{{" in default, name


@pytest.mark.parametrize("role", ROLES)
def test_each_entry_point_in_a_spec_exists(role):
    assert "main" in specs(role)
    assert [entry for entry in specs(role) if not (ROOT / "roles" / role / f"tasks/{entry}.yml").exists()] == []


def test_each_entry_point_in_use_has_a_spec():
    callers = [[load(file) for file in ROOT.glob("playbooks/**/*.yml")], *map(tasks, ROLES)]
    for name, entry in included(callers):
        # A name with a template stands for all the roles that have those tasks.
        roles = [role for role in ROLES if re.fullmatch(re.sub("{{.*}}", ".+", name), role)]
        roles = [role for role in roles if "{{" in entry or (ROOT / "roles" / role / f"tasks/{entry}.yml").exists()]
        assert roles, name
        for role in roles:
            assert "{{" in entry or entry in specs(role), (role, entry)


def test_each_role_that_a_restore_names_can_restore():
    named = list(values(load(ROOT / "playbooks/restore.yml"), "role"))
    assert named and [role for role in named if "restore" not in specs(role)] == []


def test_the_files_that_roles_take_from_beside_them_exist():
    for role in ROLES:
        for path in re.findall(r"{{ role_path }}/(\.\./[\w./]+)", " ".join(templates(role))):
            assert (ROOT / "roles" / role / path).exists()
