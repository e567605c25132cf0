"""The kernel's goal, on a host made of files. Its boot loader and package manager are small stand-ins."""

import json
import subprocess

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import apt
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.kernel import goal, grub, packages
from ansible_collections.suribench.lab.plugins.module_utils.kernel.goal import Goal
from ansible_collections.suribench.lab.plugins.module_utils.settings import system

GA, HWE = "5.4.0-216-generic", "5.15.0-139-generic"
LATER_HWE = "5.15.0-140-generic"
HWE_PACKAGE = "linux-image-generic-hwe-20.04"
DEPENDS = {
    HWE_PACKAGE: [f"linux-image-{HWE}", f"linux-modules-extra-{HWE}", "linux-firmware"],
    "linux-generic-hwe-20.04": [HWE_PACKAGE],
}


class Host:
    def __init__(self):
        self.container = False
        self.installed = set()
        self.automatic = {f"linux-image-{GA}"}
        self.depends = dict(DEPENDS)
        self.put("/etc/os-release", 'ID=ubuntu\nVERSION_ID="20.04"\nVERSION_CODENAME=focal\n')
        self.put("/etc/default/grub", 'GRUB_CMDLINE_LINUX_DEFAULT="quiet mitigations=auto"\n')
        self.install([f"linux-image-{GA}"])
        self.reboot()

    def put(self, file, text):
        system.path(file).parent.mkdir(parents=True, exist_ok=True)
        system.path(file).write_text(text)

    def update_grub(self):
        files = [system.path("/etc/default/grub"), *sorted(system.path("/etc/default/grub.d").glob("*.cfg"))]
        script = 'for f; do . "$f"; done; echo "${GRUB_DEFAULT:-0}"; echo "$GRUB_CMDLINE_LINUX_DEFAULT"'
        settings = subprocess.check_output(["sh", "-c", script, "sh", *files], text=True)
        self.default, self.arguments = settings.splitlines()
        self.kernels = sorted(grub.installed_kernels(), key=packages.version, reverse=True)
        lines = [f'set default="{self.default}"', "submenu 'Advanced' $menuentry_id_option 'gnulinux-advanced-1f' {"]
        for release in self.kernels:
            lines.append(f"\tmenuentry 'Linux' $menuentry_id_option 'gnulinux-{release}-advanced-1f' {{")
            lines.append(f"\t\tlinux /boot/vmlinuz-{release} ro {self.arguments} $vt_handoff")
        self.put(grub.MENU, "\n".join(lines))

    def reboot(self):
        chosen = [name for name in self.kernels if self.default == f"gnulinux-advanced-1f>gnulinux-{name}-advanced-1f"]
        self.put("/proc/sys/kernel/osrelease", (chosen or self.kernels)[0])
        self.put("/proc/cmdline", f"ro {self.arguments} vt.handoff=7\n")

    def plan(self, relations, release=None):
        names = [relation.split()[0] for relation in relations]
        found = [new for name in names for new in [name, *self.plan(self.depends.get(name, []))]]
        return [name for name in found if name not in self.installed]

    def upgrade_unattended(self):
        """Metapackages follow a security update, and unused kernels that do not run go."""
        self.depends[HWE_PACKAGE] = [name.replace(HWE, LATER_HWE) for name in DEPENDS[HWE_PACKAGE]]
        self.install([HWE_PACKAGE] if HWE_PACKAGE in self.installed else [])
        self.run("dpkg", *(self.automatic - {f"linux-image-{packages.running()}"}))

    def install(self, relations, release=None):
        for name in self.plan(relations):
            self.installed.add(name)
            if packages.newest_among([name]):
                self.put(f"/boot/vmlinuz-{packages.newest_among([name])}", "")
        self.update_grub()

    def run(self, program, *words):
        if program == "dpkg-query":
            names = self.installed.intersection(words)
            return "".join(f"installed {name} {', '.join(self.depends.get(name, []))}\n" for name in names)
        if program == "apt-cache":
            return "".join(f"  Depends: {part}\n" for name in words for part in self.depends.get(name, []))
        if program == "apt-mark":
            action, *names = words
            self.automatic = self.automatic - set(names) | set(names if action == "auto" else [])
            return "\n".join(self.automatic)
        if program == "dpkg":
            self.installed -= set(words)
            for release in filter(None, (packages.newest_among([name]) for name in words)):
                system.path(f"/boot/vmlinuz-{release}").unlink()
        self.update_grub()
        return ""


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "ROOT", tmp_path)
    host = Host()
    monkeypatch.setattr(system, "run", host.run)
    monkeypatch.setattr(system, "installed", lambda program: True)
    monkeypatch.setattr(goal, "is_container", lambda: host.container)
    monkeypatch.setattr(apt, "update_lists", lambda: "")
    monkeypatch.setattr(apt, "candidate", lambda name, release: "1" if name in DEPENDS else None)
    monkeypatch.setattr(apt, "installed", lambda: set(host.installed))
    for name in ("plan", "install", "run"):
        monkeypatch.setattr(apt, name, getattr(host, name))
    return host


def drift(**wanted):
    return [row["setting"] for row in Goal(**wanted).compare() if not row["ok"]]


def converge(host, **wanted):
    """Do as the role does, and return whether it rebooted."""
    Goal(**wanted).apply()
    reboot = any(row["reboot"] for row in Goal(**wanted).compare())
    if reboot:
        host.reboot()
        Goal(**wanted).apply()
    assert drift(**wanted) == []
    assert not Goal(**wanted).apply()
    return reboot


def command_line():
    return system.path("/proc/cmdline").read_text().split()


def test_nothing_asked_reports_and_changes_nothing(host):
    assert Goal().compare() == []
    assert not Goal().apply()
    assert not Goal(restore=True).apply()


def test_arguments_follow_the_users_and_leave_nothing_behind(host):
    original = command_line()
    assert converge(host, arguments=["isolcpus=2-3 nohz_full=2-3", "rcu_nocbs=2-3"])
    assert {"quiet", "isolcpus=2-3", "nohz_full=2-3", "rcu_nocbs=2-3"} <= set(command_line())
    assert converge(host, arguments=["mitigations=off"])
    assert [word for word in command_line() if "mitigations" in word] == ["mitigations=auto", "mitigations=off"]
    assert "nohz_full=2-3" not in command_line()
    assert converge(host)
    assert command_line() == original
    assert not system.path(grub.DROP_IN).exists()


def test_a_reboot_that_was_put_off_is_still_due(host):
    converge(host, arguments=["nosmt"])
    Goal().apply()
    assert drift() == ["kernel arguments"]


def test_arguments_that_the_user_has_set_need_no_reboot(host):
    assert not converge(host, arguments=["mitigations=auto"])
    assert not system.path(grub.DROP_IN).exists()


def test_an_argument_that_a_later_one_overrides_is_not_in_force():
    assert not grub.in_force(["mitigations=off"], ["mitigations=off", "mitigations=auto"])


def test_cpus_that_the_user_has_isolated_differently_are_refused(host):
    host.put("/proc/cmdline", "ro isolcpus=1")
    with pytest.raises(HostError, match="isolcpus=1 of its own"):
        Goal(arguments=["isolcpus=2-3"])


def test_a_deleted_drop_in_is_drift_and_is_mended_without_a_reboot(host):
    converge(host, arguments=["nosmt"])
    system.path(grub.DROP_IN).unlink()
    assert drift(arguments=["nosmt"]) == ["next boot"]
    assert not converge(host, arguments=["nosmt"])


def test_a_file_that_overrides_ours_is_reported_before_any_reboot(host):
    host.put("/etc/default/grub.d/zzz.cfg", "GRUB_CMDLINE_LINUX_DEFAULT=quiet\n")
    with pytest.raises(HostError, match="overrides ours"):
        Goal(arguments=["nosmt"]).apply()


@pytest.mark.parametrize("argument", ["a=$(reboot)", 'a="b"', "a;b", "a=`b`", "--", "a\\"])
def test_arguments_are_never_code(host, argument):
    with pytest.raises(HostError, match="would interpret"):
        Goal(arguments=[argument])


def test_an_old_kernel_is_replaced_and_restored(host):
    assert converge(host, minimum="5.10")
    assert packages.running() == HWE
    assert not converge(host)
    assert converge(host, restore=True)
    assert packages.running() == GA
    assert host.installed == {f"linux-image-{GA}"}
    assert not system.path(grub.DROP_IN).exists()


@pytest.mark.parametrize("wanted", [{"minimum": "5.10"}, {"package": HWE_PACKAGE}])
def test_a_restore_after_unattended_upgrades_leaves_the_original_kernel_as_the_default(host, wanted):
    converge(host, **wanted)
    host.upgrade_unattended()
    assert not converge(host, **wanted)
    converge(host, restore=True)
    host.reboot()
    assert packages.running() == GA
    assert host.installed == host.automatic == {f"linux-image-{GA}"}


def test_a_restore_removes_what_the_metapackage_of_an_older_version_has_brought(host):
    host.automatic.clear()
    added = [name for name in host.plan([HWE_PACKAGE]) if name != "linux-firmware"]
    host.put(goal.SAVED, json.dumps({"original": GA, "added": added}))
    host.install([HWE_PACKAGE])
    host.upgrade_unattended()
    host.reboot()
    assert packages.running() == LATER_HWE
    converge(host, restore=True)
    assert host.installed == {f"linux-image-{GA}", "linux-firmware"}


def test_a_second_metapackage_leads_to_the_kernel_that_is_there(host):
    converge(host, minimum="5.10")
    assert not converge(host, package="linux-generic-hwe-20.04")
    assert packages.running() == HWE


def test_a_metapackage_that_the_user_installs_later_leads_to_its_own_kernel(host):
    converge(host, package=HWE_PACKAGE)
    host.upgrade_unattended()
    host.install([HWE_PACKAGE])
    converge(host, package=HWE_PACKAGE)
    assert packages.running() == LATER_HWE


def test_a_kernel_that_would_still_be_too_old_is_not_installed(host):
    with pytest.raises(HostError, match=f"brings kernel {HWE}, and 6.1 or later is needed"):
        Goal(minimum="6.1").apply()
    assert grub.installed_kernels() == [GA]


def test_a_named_package_boots_even_if_a_newer_kernel_is_installed(host):
    assert converge(host, package="linux-generic-hwe-20.04")
    assert packages.running() == HWE
    assert converge(host, package=f"linux-image-{GA}")
    assert packages.running() == GA


def test_an_unknown_package_is_named(host):
    with pytest.raises(HostError, match="apt knows no package linux-imgae"):
        Goal(package="linux-imgae").apply()


def test_a_host_without_grub_is_refused_untouched(host):
    system.path(grub.MENU).unlink()
    with pytest.raises(HostError, match="does not boot through GRUB"):
        Goal(minimum="5.10").apply()
    assert grub.installed_kernels() == [GA]


@pytest.mark.parametrize("wanted", [{"minimum": "6.1"}, {"package": HWE_PACKAGE}, {"arguments": ["nosmt"]}])
def test_a_container_refuses_changes(host, wanted):
    host.container = True
    with pytest.raises(HostError, match="is a container"):
        Goal(**wanted)


def test_a_container_ignores_the_arguments_of_the_machine_outside(host):
    host.container = True
    host.put("/proc/cmdline", "ro suribench.arguments=1 nosmt")
    assert drift(minimum="4.15") == []


@pytest.mark.parametrize(
    ("release", "package"),
    [
        ("6.1.0-28-amd64", "linux-image-amd64"),
        ("6.1.0-28-rt-amd64", "linux-image-rt-amd64"),
        ("6.12.43+deb12-cloud-arm64", "linux-image-cloud-arm64"),
    ],
)
def test_debian_keeps_its_flavour(host, release, package):
    host.put("/etc/os-release", "ID=debian\nVERSION_CODENAME=bookworm\n")
    host.put("/proc/sys/kernel/osrelease", release)
    assert packages.newer_kernel() == (package, "bookworm-backports")


def test_the_users_own_metapackage_is_not_upgraded(host, monkeypatch):
    host.installed.add("linux-image-amd64")
    image = "linux-image-6.12.9+bpo-amd64"
    monkeypatch.setattr(apt, "candidate", lambda name, release: "6.12.9-1~bpo12+1")
    monkeypatch.setattr(apt, "plan", lambda relations, release: [image, "linux-base"])
    plan = packages.plan("linux-image-amd64", "bookworm-backports", "6.5")
    assert plan.relations == [image, "linux-image-amd64 (<< 6.12.9-1~bpo12+1)"]
    assert plan.added == [image]


def test_a_flavour_without_hwe_asks_for_a_package(host):
    host.put("/proc/sys/kernel/osrelease", "5.4.0-1103-aws")
    with pytest.raises(HostError, match="kernel_package"):
        packages.newer_kernel()


def test_releases_are_ordered_by_number():
    ordered = ["5.4.0-99-generic", "5.4.0-100-generic", "5.15.0-1-generic", "6.12", "6.12.9+bpo-amd64"]
    assert sorted(set(ordered), key=packages.version) == ordered
