"""One-time boots, on menus shaped as Debian's and Ubuntu's, and which boot a cell asks for."""

import re
from types import SimpleNamespace

import pytest
from ansible_collections.suribench.lab.plugins.module_utils import identity
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.kernel import goal, grub, once
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.modules.boot_once import reach
from ansible_collections.suribench.lab.plugins.plugin_utils.design.boot import boot_factors, plan_boot
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError

OLD, NEW = "6.1.0-28-amd64", "6.12.43+deb12-amd64"
DEBIAN = """\
\tload_video
\tif [ x$grub_platform = xxen ]; then insmod xzio; insmod lzopio; fi
\tsearch --no-floppy --fs-uuid --set=root 1f
\techo\t'Loading Linux {release} ...'
\tlinux\t/boot/vmlinuz-{release} root=UUID=1f ro  {arguments}
\tinitrd\t/boot/initrd.img-{release}
"""
UBUNTU = """\
\trecordfail
\tgfxmode $linux_gfx_mode
\tlinux\t/vmlinuz-{release} root=/dev/mapper/ubuntu--vg-ubuntu--lv ro  {arguments} $vt_handoff
\tinitrd\t/initrd.img-{release}
"""
UBUNTU_CLOUD = """\
\tif [ "${{initrdfail}}" = 1 ]; then
\t\tlinux\t/boot/vmlinuz-{release} root=PARTUUID=2e ro  {arguments}
\t\tinitrd\t/boot/initrd.img-{release}
\telse
\t\tlinux\t/boot/vmlinuz-{release} root=PARTUUID=2e ro  {arguments} panic=-1
\tfi
\tinitrdfail
"""
STYLES = {
    "debian": (DEBIAN, True),
    "no submenu": (DEBIAN, False),
    "ubuntu": (UBUNTU, True),
    "ubuntu cloud": (UBUNTU_CLOUD, True),
}


class Host:
    """Its GRUB boots the newer kernel by default, and it runs the older."""

    def __init__(self, body, submenu):
        self.body, self.submenu, self.disk = body, submenu, {"--target=fs": "ext2\n"}
        for release in (OLD, NEW):
            self.put(f"/boot/vmlinuz-{release}", "")
        self.set_up("quiet mitigations=off nopti")

    def put(self, file, text):
        system.path(file).parent.mkdir(parents=True, exist_ok=True)
        system.path(file).write_text(text)

    def entry(self, name, release, arguments, indent=""):
        head = f"menuentry 'Linux {release}' --class os $menuentry_id_option 'gnulinux-{name}-1f' {{\n"
        text = head + self.body.format(release=release, arguments=arguments) + "}\n"
        return "".join(indent + line for line in text.splitlines(keepends=True))

    def write_menu(self, arguments):
        entries = "".join(
            self.entry(f"{release}-{kind}", release, words, "\t" * self.submenu)
            for release in (NEW, OLD)
            for kind, words in (("advanced", arguments), ("recovery", "single"))
        )
        if self.submenu:
            head = "submenu 'Advanced' $menuentry_id_option 'gnulinux-advanced-1f' {\n"
            entries = f"{self.entry('simple', NEW, arguments)}{head}{entries}}}\n"
        self.put(grub.MENU, entries + "source ${config_directory}/custom.cfg\n")

    def set_up(self, arguments):
        self.write_menu(arguments)
        self.start(self.entry("", OLD, arguments))
        self.home = {"kernel": OLD, "kernel_args": self.command_line}

    def start(self, entry):
        # Of two linux lines, the second is that of a boot that goes well.
        image, *words = re.findall(r"^\s*linux\s+(.*)", entry, re.MULTILINE)[-1].split()
        self.kernel = image.partition("vmlinuz-")[2]
        self.command_line = [f"BOOT_IMAGE={image}", *(word.replace("$vt_handoff", "vt.handoff=7") for word in words)]
        self.put("/proc/sys/kernel/osrelease", self.kernel)
        self.put("/proc/cmdline", " ".join(self.command_line))

    def reboot(self):
        chosen = re.search(r"next_entry=(.+)", grub.read(once.ENVIRONMENT))
        self.put(once.ENVIRONMENT, "")
        text = grub.read(once.CUSTOM).partition(f"'{chosen[1]}' {{")[2] if chosen else grub.read(grub.MENU)
        self.start(re.split(r"^\s*}", text, flags=re.MULTILINE)[0])

    def run(self, program, *words):
        if program == "grub-editenv":
            self.put(words[0], f"# GRUB Environment Block\n{words[2]}\n" if words[1] == "set" else "")
        return self.disk.get(words[0], "") if program == "grub-probe" else ""

    def ask(self, state, kernel=OLD, arguments=(), afresh=False):
        return reach({"state": state, "kernel": kernel, "arguments": arguments, "home": self.home, "afresh": afresh})

    def visit(self, *boot, **options):
        """Do as the role does, and return whether it rebooted."""
        if due := self.ask("prepared", *boot, **options):
            self.reboot()
            self.ask("confirmed", *boot)
        return bool(due)


@pytest.fixture
def make_host(tmp_path, monkeypatch):
    def make(style):
        monkeypatch.setattr(system, "ROOT", tmp_path)
        host = Host(*STYLES[style])
        monkeypatch.setattr(system, "run", host.run)
        monkeypatch.setattr(system, "installed", lambda program: True)
        monkeypatch.setattr(goal, "is_container", lambda: False)
        return host

    return make


@pytest.fixture
def host(make_host):
    return make_host("debian")


@pytest.mark.parametrize("style", STYLES)
def test_a_host_visits_a_kernel_stays_over_a_reset_and_returns_to_its_own(make_host, style):
    host = make_host(style)
    menu, boot = grub.read(grub.MENU), (NEW, ["suribench.replaces=mitigations,pti", "mitigations=auto"])
    assert not host.visit(OLD)
    assert host.visit(*boot) and not host.visit(*boot) and host.visit(*boot, afresh=True)
    assert host.kernel == NEW
    assert {"quiet", "mitigations=auto"} <= set(host.command_line)
    assert not {"mitigations=off", "nopti", "single"} & set(host.command_line)
    assert [row["setting"] for row in goal.Goal().compare() if row["reboot"]][:1] == ["boot"]

    host.ask("homeward")
    host.reboot()
    host.ask("returned")
    assert goal.Goal().compare() == []
    assert {"kernel": host.kernel, "kernel_args": host.command_line} == host.home
    assert grub.read(grub.MENU) == menu and not system.path(once.CUSTOM).exists()


def test_a_reset_keeps_the_running_kernel_though_grub_prefers_another_and_needs_no_way_back(host):
    host.set_up("quiet suribench.arguments=1 audit=0")
    assert host.visit(OLD, ["audit=0"], afresh=True)
    assert host.command_line == host.home["kernel_args"]


def test_a_cell_may_do_without_the_arguments_of_the_hosts_profile(host):
    host.set_up("quiet suribench.arguments=2 audit=0 isolcpus=2")
    assert host.visit(OLD, ["audit=0"])
    assert "isolcpus=2" not in host.command_line and goal.Goal().home == OLD


def test_a_boot_that_panics_ends_on_grubs_default_and_is_named(host):
    host.ask("prepared", OLD, ["init=/nothing"])
    host.reboot()
    assert "panic=10" in host.command_line
    host.reboot()
    with pytest.raises(HostError, match=r"was to boot kernel \S+ with \[init=/nothing\], and came up on"):
        host.ask("confirmed", OLD, ["init=/nothing"])
    assert host.kernel == NEW and host.ask("homeward")
    host.reboot()
    host.ask("returned")
    assert host.command_line == host.home["kernel_args"] and not host.ask("homeward")


def test_a_return_that_ends_on_another_kernel_is_named(host):
    host.visit(NEW)
    host.ask("homeward")
    host.reboot()
    host.reboot()
    with pytest.raises(HostError, match="was to return to its own boot"):
        host.ask("returned")


@pytest.mark.parametrize("disk", [{"--target=abstraction": "diskfilter mdraid1x\n"}, {"--target=fs": "btrfs\n"}])
def test_where_grub_cannot_write_a_panic_starts_no_loop_and_only_resets_are_allowed(host, disk):
    assert identity.read_identity()["grub_boots_once"]
    host.disk |= disk
    assert host.visit(OLD, ["isolcpus=2"]) and "panic=10" not in host.command_line
    hosts = hosts_of(grub_boots_once=identity.read_identity()["grub_boots_once"])
    assert boot(hosts, reset="reboot") == (OLD, ())
    for factor in ({"kernel": NEW}, {"kernel_args": "nosmt"}):
        with pytest.raises(InputError, match="plain partition"):
            boot(hosts, reset="reboot", **factor)


def test_an_entry_that_a_killed_sweep_picked_is_drift_and_is_taken_back(host):
    host.ask("prepared", OLD, ["nosmt"])
    assert [row["setting"] for row in goal.Goal().compare()] == ["one-time boot entry"]
    assert goal.Goal().apply()
    host.reboot()
    assert "nosmt" not in host.command_line


@pytest.mark.parametrize("text", [b"menuentry 'mine' {\n\thalt\n}\n", b"# caf\xe9, and no last newline"])
def test_the_users_own_entries_stay_as_they_are(host, text):
    system.path(once.CUSTOM).write_bytes(text)
    assert host.visit(NEW)
    assert system.path(once.CUSTOM).read_bytes() == text


def test_quoted_arguments_stay_whole_and_ours_do_not_go_to_init(host):
    host.set_up('acpi_osi="Windows 2020" audit="0 1" -- single')
    host.ask("prepared", OLD, ["suribench.replaces=audit", "audit=1"])
    assert re.search(r'ro acpi_osi="Windows 2020" suribench.home=.* audit=1 -- single\n', grub.read(once.CUSTOM))


def test_settings_that_changed_since_the_last_boot_stop_the_sweep(host):
    host.write_menu("quiet nopti")
    with pytest.raises(HostError, match="have changed since the host last booted, in mitigations=off"):
        host.visit(OLD, afresh=True)


def test_a_menu_that_leaves_out_custom_entries_is_reported_before_any_reboot(host):
    host.put(grub.MENU, grub.read(grub.MENU).replace("custom.cfg", ""))
    with pytest.raises(HostError, match="41_custom"):
        host.ask("prepared", NEW)


def test_identity_has_the_kernels_own_view(host):
    host.put("/sys/devices/system/cpu/vulnerabilities/meltdown", "Mitigation: PTI\n")
    host.put("/proc/cpuinfo", "flags\t\t: fpu vmx pcid\nvmx flags\t: vnmi ept vpid\n")
    found = identity.read_identity()
    assert (found["mitigations"], found["installed_kernels"]) == ({"meltdown": "Mitigation: PTI"}, [OLD, NEW])
    assert found["virtualization"]["cpu_flags"] == ["vmx", "ept", "vpid", "pcid"]


def hosts_of(own="quiet", inventory="", allow_reboot=True, **facts):
    receiver = {
        "kernel": OLD,
        "installed_kernels": [OLD, NEW, "6.12.43+deb12-rt-amd64"],
        "kernel_args": [*own.split(), *grub.marked(inventory.split())],
        "cpus": [{"siblings": [0, 1]}],
        "grub": True,
        "grub_boots_once": True,
        "is_container": False,
        **facts,
    }
    return SimpleNamespace(receiver="r", facts={"r": receiver}, kernel_arguments=[inventory], allow_reboot=allow_reboot)


def boot(hosts=None, profile=(), pins=(), **factors):
    tuning = SimpleNamespace(kernel_args=profile, isolation=[], engine=SimpleNamespace(workers=pins))
    asked = {"kernel": None, "kernel_args": None, "reset": "engine", "tuning": "mine", **factors}
    return plan_boot(asked, tuning, hosts or hosts_of())


@pytest.mark.parametrize(("typed", "release"), [("6.1", OLD), (OLD, OLD), ("6.12.43+deb12-a", NEW)])
def test_a_kernel_is_named_by_its_release_or_the_start_of_it(typed, release):
    assert boot(kernel=typed).kernel == release
    assert boot_factors({"kernel": typed}, hosts_of()) == {"kernel": release}


@pytest.mark.parametrize(
    ("own", "inventory", "cell", "ours"),
    [
        ("quiet", "audit=0", "mitigations=off", "audit=0 mitigations=off"),
        ("mitigations=off", "audit=0", "mitigations=off", "audit=0"),
        ("quiet", "mitigations=off audit=0", "mitigations=off", "mitigations=off audit=0"),
        ("mitigations=off", "mitigations=auto", "mitigations=off", "suribench.replaces=mitigations mitigations=off"),
        ("nopti mds=off", "nospectre_v2", "mitigations=auto", "suribench.replaces=mds,pti mitigations=auto"),
        ("nopti", "", "pti=on", "suribench.replaces=pti pti=on"),
        ("nohz-full=1", "isolcpus=1", "nohz_full=2 isolcpus=2", "suribench.replaces=hz_full nohz_full=2 isolcpus=2"),
        ("console=tty0", "", "console=ttyS0", "console=ttyS0"),
    ],
)
def test_a_cells_arguments_replace_those_on_the_same_subject(own, inventory, cell, ours):
    assert " ".join(boot(hosts_of(own, inventory), kernel_args=cell).arguments) == ours


def test_a_cell_wins_over_its_profile():
    assert boot(profile=["nosmt mitigations=off"], kernel_args="mitigations=auto")[1] == ("nosmt", "mitigations=auto")


def test_what_the_host_already_runs_needs_no_reboot():
    hosts = hosts_of("mitigations=off audit=0", allow_reboot=False, is_container=True, installed_kernels=[])
    hosts.kernel_arguments = ["audit=0"]
    assert boot(hosts, kernel="6.1", kernel_args="mitigations=off") == (OLD, ())


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ({"kernel": "5.10"}, f"not installed on the receiver, which has {OLD}, "),
        ({"kernel": "6.12"}, "could be .* or .*-rt-amd64"),
        ({"kernel_args": "a=$(reboot)"}, "would interpret"),
        ({"kernel_args": "mitigations=on"}, "does not know mitigations=on"),
        ({"kernel_args": "pti=on", "profile": ["mitigations=off"]}, "pti=on would have no effect"),
        ({"kernel_args": "pti=on", "hosts": hosts_of("mitigations=off")}, "pti=on would have no effect"),
        ({"kernel_args": "mitigations=auto,nosmt", "pins": [1]}, "takes away CPUs"),
        ({"reset": "reboot", "hosts": hosts_of(installed_kernels=[NEW])}, "no longer installed"),
    ],
)
def test_a_boot_that_cannot_be_had_is_refused(factors, message):
    with pytest.raises(InputError, match=message):
        boot(**factors)


@pytest.mark.parametrize("factor", [{"kernel": NEW}, {"kernel_args": "nosmt"}, {"reset": "reboot"}])
@pytest.mark.parametrize(
    ("obstacle", "remedy"),
    [({"allow_reboot": False}, "allow_reboot: true"), ({"is_container": True}, "Vagrant"), ({"grub": False}, "GRUB")],
)
def test_a_host_that_cannot_reboot_is_refused_with_the_remedy(factor, obstacle, remedy):
    with pytest.raises(InputError, match=f"^{next(iter(factor))}: .* needs a reboot, and r .*{remedy}"):
        boot(hosts_of(**obstacle), **factor)
