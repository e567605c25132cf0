"""What an installed collection does before it touches a host."""

import json
import re

import pytest
import yaml

BOTH_CORES = ["tarball_oldest", "git_newest"]
PAIR = {
    "receivers": {"hosts": {"r": {"sender": "s", "test_interfaces": ["rx0"]}}},
    "senders": {"hosts": {"s": {"test_interfaces": ["tx0"]}}},
}
SHOW_SETTINGS = """
- ansible.builtin.import_playbook: suribench.lab.inventory
- hosts: r
  gather_facts: false
  tasks:
    - name: Show the settings
      ansible.builtin.copy:
        content: "{{ hostvars.r | dict2items | selectattr('key', 'search', 'ssh|pipelining|interpreter|become_method') | items2dict | to_json }}"
        dest: "{{ playbook_dir }}/settings.json"
      delegate_to: localhost
"""  # noqa: E501


def refusal(run):
    assert "embedded lab" not in run.output and "Plan for" not in run.output
    return run.error


def test_missing_libraries_are_named_before_the_plan(first_run):
    install, run = first_run
    assert re.search(rf"Run: {install.bin}/python\S* -m pip install .*'pandas>=", run.error)
    assert "Plan for" not in run.output and "Traceback" not in run.output


def test_a_setup_names_the_collection_that_it_lacks(tarball_oldest, tmp_path):
    (tmp_path / "vm.yml").write_text("matrix: {setup: [bare, vm]}")
    run = tarball_oldest.play("sweep", "-e", "matrix=vm.yml", cwd=tmp_path, ANSIBLE_COLLECTIONS_SCAN_SYS_PATH="0")
    assert run.error.endswith("Run: ansible-galaxy collection install community.libvirt")


@pytest.mark.parametrize(
    "playbook", ["sweep", "search", "rdtsc", "provision", "check", "restore", "lab_up", "lab_down"]
)
def test_no_playbook_takes_the_embedded_lab_for_a_mistyped_inventory(tarball_oldest, playbook):
    assert "hsots.yml" in refusal(tarball_oldest.play(playbook, "-i", "hsots.yml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("receivers:\n\thosts:\n", "failed to parse inventory source"),
        ("", "no host in the group 'receivers'"),
        (yaml.safe_dump(PAIR).replace("receivers", "recievers"), "(its groups: recievers, senders)"),
    ],
)
def test_an_unusable_inventory_is_refused(git_newest, tmp_path, text, message):
    (tmp_path / "hosts.yml").write_text(text)
    assert message in refusal(git_newest.play("inventory", "-i", "hosts.yml", cwd=tmp_path))


def test_an_inventory_from_the_environment_or_beside_a_good_one_must_exist_too(git_newest, tmp_path):
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump(PAIR))
    assert "gone.yml" in refusal(git_newest.play("inventory", ANSIBLE_INVENTORY="gone.yml"))
    both = git_newest.play("inventory", "-i", "hosts.yml", "-i", "gone.yml", "--limit", "r", cwd=tmp_path)
    assert "gone.yml" in refusal(both)


def test_lab_down_spares_the_embedded_lab_when_given_other_hosts(tarball_oldest, tmp_path):
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump(PAIR))
    assert "no group embedded_lab" in tarball_oldest.play("lab_down", "-i", "hosts.yml", cwd=tmp_path).error


@pytest.mark.parametrize("install", BOTH_CORES, indirect=True)
def test_connection_settings_are_added_only_where_the_user_has_none(install, tmp_path):
    def settings(variables, **environment):
        (tmp_path / "hosts.yml").write_text(yaml.safe_dump({**PAIR, "all": {"vars": variables}}))
        (tmp_path / "own.yml").write_text(SHOW_SETTINGS)
        run = install.run("ansible-playbook", "-i", "hosts.yml", "own.yml", cwd=tmp_path, **environment).succeeded()
        assert "TASK [Show the settings]" in run.output, "the user's own playbook keeps Ansible's output"
        return json.loads((tmp_path / "settings.json").read_text())

    ours = settings({})
    assert "ServerAliveInterval" in ours.pop("ansible_ssh_args")
    assert ours == {
        "ansible_pipelining": True,
        "ansible_python_interpreter": "/usr/bin/python3",
        "ansible_become_method": "suribench.lab.sudo",
    }

    (tmp_path / "own.cfg").write_text("[ssh_connection]\nssh_args = -C\n[privilege_escalation]\nbecome_method = su\n")
    own = {"ansible_ssh_pipelining": False}
    assert settings(own, ANSIBLE_CONFIG="own.cfg", ANSIBLE_PYTHON_INTERPRETER="auto") == own


@pytest.mark.parametrize("install", BOTH_CORES, indirect=True)
def test_progress_lines_replace_task_names_unless_the_user_chose_a_callback(install):
    quiet = install.play("inventory").succeeded().output
    assert "\nNo inventory was given" in quiet and "TASK [" not in quiet
    assert "TASK [" in install.play("inventory", ANSIBLE_STDOUT_CALLBACK="default").succeeded().output
