"""A user's own suricata.yaml, from the matrix to what a trial runs and what the results say of it."""

import json
import tarfile
from collections import defaultdict
from dataclasses import asdict
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import jinja2
import pytest
from ansible.plugins.filter.core import FilterModule as CoreFilters
from ansible_collections.suribench.lab.analysis.suribench.record import EngineReport
from ansible_collections.suribench.lab.analysis.suribench.report.sensor import sensor_section
from ansible_collections.suribench.lab.plugins.module_utils.frames import SOURCE_MAC
from ansible_collections.suribench.lab.plugins.module_utils.settings import system
from ansible_collections.suribench.lab.plugins.module_utils.suricata import process as suricata
from ansible_collections.suribench.lab.plugins.module_utils.trial.folders import DATA, RULES
from ansible_collections.suribench.lab.plugins.plugin_utils.design.design import Design
from ansible_collections.suribench.lab.plugins.plugin_utils.design.design import fit as fit_plan
from ansible_collections.suribench.lab.plugins.plugin_utils.design.hosts import Hosts
from ansible_collections.suribench.lab.plugins.plugin_utils.design.plan import Site, make_plan
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.matrix.file import read_matrix
from ansible_collections.suribench.lab.plugins.plugin_utils.results import provenance
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.base import parse_config
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.tree import get, leaves
from fake_host import FakeHost
from packet_samples import ethernet, ip, pcap

TEMPLATE = Path(__file__).parents[2] / "roles/sweep/templates/suricata.yaml.j2"
LABEL = "copy/suricata.yaml"
HEAD = """
vars:
  address-groups: {OFFICE: 198.18.0.0/24, HOME_NET: "[$OFFICE,198.18.7.0/24]", EXTERNAL_NET: any}
  port-groups: {HTTP_PORTS: "[80,8081]"}
default-rule-path: /srv/ids/sigs
rule-files: [office.rules]
"""
BUILD = dict.fromkeys(("sha256", "profiling", "classification_config", "reference_config")) | {
    "binary": "suricata",
    "version": "7.0.10",
    "build_info": "",
    "ebpf": False,
    "ebpf_files": {},
}


def rule(sid, options=""):
    return f"alert udp $HOME_NET any -> any any ({options}sid:{sid};)\n"


@cache
def template():
    environment = jinja2.Environment(trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update({name: CoreFilters().filters()[name] for name in ("to_json", "flatten")})
    return environment.from_string(TEMPLATE.read_text())


def content(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read().decode() for member in tar}


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(system, "ROOT", tmp_path_factory.mktemp("host"))
        host = FakeHost("E5-2680")
        patch.setattr(system, "run", host.run)
        patch.setattr(system, "installed", lambda program: program in host.programs)
        host.add_nic("eth1", "ixgbe", 0)
        return {**host.describe(), "kernel_args": [], "booted_at": "1", "grub": True}


@pytest.fixture
def fit(facts, tmp_path, tmp_path_factory):
    """Fit one cell to a fake pair. `text` is added to the user's file, and `files` lie beside that."""

    def fit(text="", files=(), factors="", head=HEAD, trace="own.pcap"):
        for name, data in {"suricata.yaml": head + text, "sigs/office.rules": rule(1), **dict(files)}.items():
            (tmp_path / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "copy" / name).write_text(data)
        (tmp_path / "own.pcap").write_bytes(pcap([ethernet(ip())] * 10))
        (tmp_path / "m.yml").write_text(f"matrix: {{base_config: {LABEL}, trace: {trace}, loops: 1, {factors}}}")
        site = Site(tmp_path_factory.getbasetemp() / "own")
        plan = make_plan(read_matrix(tmp_path / "m.yml"), site)
        hosts = Hosts("r", ["s"], {"r": facts, "s": facts}, {"package": BUILD}, {}, False, False, [])
        design = fit_plan(plan, Design(plan, hosts), template().render)
        cell = next(iter(design.cells.values()))
        record = provenance.describe(design, defaultdict(EngineReport))
        return SimpleNamespace(
            plan=plan,
            cell=cell,
            # With dotted keys applied, as Suricata reads it.
            config=parse_config(design.configs[cell.engine["config"]], "the trial's"),
            record=record,
            changes={row[0]: tuple(row[1:]) for row in record["base_configs"][LABEL]["changes"]},
            rules=content(plan.rules[cell.factors["rules"]].archive),
            side=content(plan.bases[LABEL].archive),
            stored=json.dumps([design.configs, record, asdict(cell), plan.notes()], default=str),
        )

    return fit


def side_file(trial, path):
    """The content of what a path in the trial's configuration leads to on the receiver."""
    return trial.side[str(Path(path).relative_to(RULES / trial.cell.engine["side_files"]))]


def test_what_the_matrix_does_not_name_comes_from_the_file(fit):
    trial = fit(
        "runmode: AutoFP\nstream: {mid_stream: yes}\n"
        "af-packet: [{interface: tap7, threads: 3, cluster-type: cluster_cpu}, {interface: default, ring-size: 777}]",
        {"sigs/retired.rules": rule(2)},
    )
    assert trial.config["vars"] == parse_config(HEAD, "t")["vars"]
    assert (trial.config["runmode"], trial.config["stream"]) == ("autofp", {"mid-stream": "yes"})
    (entry,) = trial.config["af-packet"]
    assert entry.items() >= {"interface": "eth1", "threads": "3", "cluster-type": "cluster_cpu"}.items()
    assert entry["ring-size"] == "777"
    assert trial.rules == {"suribench.rules": rule(1)}
    labels = {"runmode": "autofp", "home_net": "198.18.0.0/24,198.18.7.0/24", "rules": LABEL, "capture_threads": 3}
    assert trial.cell.factors.items() >= labels.items()


def test_what_the_matrix_names_wins(fit):
    trial = fit(
        "runmode: autofp\nstream: {memcap: 1gb}\naf-packet: [{interface: tap7, threads: 3, cluster-type: cluster_cpu}]",
        {"other.rules": rule(2)},
        "runmode: workers, home_net: 198.19.0.0/16, rules: copy/other.rules, capture_threads: 2, "
        "cluster_type: cluster_flow, config.stream.memcap: 2gb",
    )
    groups, (entry,) = get(trial.config, "vars.address-groups"), trial.config["af-packet"]
    assert (groups["HOME_NET"], groups["EXTERNAL_NET"]) == ("[198.19.0.0/16]", "any")
    assert (trial.config["runmode"], entry["threads"], entry["cluster-type"]) == ("workers", "2", "cluster_flow")
    assert (trial.config["stream"], trial.rules["suribench.rules"]) == ({"memcap": "2gb"}, rule(2))
    assert "stream.memcap" not in trial.changes
    assert trial.changes["rule-files"] == ("office.rules", "rules: copy/other.rules")


def test_each_cell_inherits_from_its_own_file(tmp_path):
    for name, runmode in (("a", "autofp"), ("b", "single")):
        (tmp_path / f"{name}.yaml").write_text(f"{HEAD}runmode: {runmode}")
    (tmp_path / "m.yml").write_text("matrix: {base_config: [a.yaml, b.yaml, minimal]}")
    assert [cell.factors["runmode"] for cell in read_matrix(tmp_path / "m.yml").cells] == [
        "autofp",
        "single",
        "workers",
    ]


@pytest.mark.parametrize(("home_net", "external"), [("any", "any"), ("198.19.0.0/16", "!$HOME_NET")])
def test_the_outside_is_never_empty(fit, home_net, external):
    trial = fit(head=HEAD.replace("NET: any", "NET: '!$HOME_NET'"), factors=f"home_net: {home_net}")
    assert get(trial.config, "vars.address-groups.EXTERNAL_NET") == external


def test_the_builtin_trace_works_with_any_file(fit):
    head = "vars: {address-groups: {HOME_NET: 198.19.9.0/24}}\nrule-files: [gone.rules]\nthreshold-file: hush.conf"
    trial = fit(head=head, files={"hush.conf": "suppress gen_id 0, sig_id 0"}, trace="builtin")
    assert trial.changes["vars.address-groups.HOME_NET"] == ("198.19.9.0/24", "[198.19.9.0/24,198.18.0.0/16]")
    assert (trial.cell.factors["rules"], trial.cell.engine["own_thresholds"]) == ("builtin", False)
    assert trial.cell.traffic["canaries"]
    assert trial.changes["threshold-file"][1].startswith("left out")


@pytest.mark.parametrize("text", ["bpf-filter: {}", "af-packet: [{{interface: default, bpf-filter: {}}}]"])
def test_a_filter_applies_as_a_whole_beside_the_labs(fit, text):
    trial = fit(text.format("port 53 or port 80"))
    assert trial.config["af-packet"][0]["bpf-filter"] == f"ether src {SOURCE_MAC} and (port 53 or port 80)"
    assert "bpf-filter" not in trial.config
    assert trial.cell.engine["is_filtered"]


@pytest.mark.parametrize(
    "text",
    [
        "include: /srv/ids/parts/a.yaml\ninclude: /srv/ids/parts/b.yaml",
        "include: [parts/a.yaml, /srv/ids/parts/b.yaml]",
        "include: parts/both.yaml",
        "flow: !include /srv/ids/flow.yaml\ninclude: parts/b.yaml",
    ],
)
def test_includes_are_found_in_the_copy(fit, text):
    parts = {
        "parts/a.yaml": "flow: {memcap: 3gb}\nrunmode: single",
        "parts/b.yaml": "runmode: autofp",
        "parts/both.yaml": "include: [a.yaml, b.yaml]",
        "flow.yaml": "memcap: 3gb",
    }
    trial = fit(text, parts)
    assert (trial.config["flow"], trial.cell.factors["runmode"]) == ({"memcap": "3gb"}, "autofp")
    assert "include" not in trial.stored


@pytest.mark.parametrize("text", ["rule-files: !include chosen.yaml", "rule-files:\n  include: /srv/ids/chosen.yaml"])
def test_an_included_list_of_rule_files_is_loaded_in_its_order(fit, text):
    files = {"chosen.yaml": "[/srv/more/z*.rules, office.rules]", "more/z1.rules": rule(8), "more/z2.rules": rule(9)}
    assert fit(text, files).rules["suribench.rules"] == rule(8) + rule(9) + rule(1)


def test_the_matrix_wins_over_a_dotted_key_in_an_include(fit):
    text, files = "stream: {memcap: 1gb}\ninclude: site.yaml", {"site.yaml": "stream.memcap: 3gb"}
    assert get(fit(text, files, "config.stream.memcap: 2gb").config, "stream.memcap") == "2gb"


def test_a_dotted_key_reaches_into_a_list(fit):
    trial = fit("af-packet: [{interface: tap7}]\naf-packet.0.ring-size: 777\naf-packet.0.copy-iface: tap8")
    assert trial.config["af-packet"][0].get("ring-size") == "777"
    assert "tap8" not in str(trial.config)


def test_files_that_were_not_copied_are_named(fit):
    trial = fit("rule-files: [office.rules, gone.rules]\nthreshold-file: /srv/hush.conf\nreputation-files: [bad.list]")
    for key, yours in {
        "rule-files": "gone.rules",
        "threshold-file": "/srv/hush.conf",
        "reputation-files": "bad.list",
    }.items():
        assert trial.changes[key] == (yours, "left out: not found near your file")
        assert key not in trial.config


def test_a_capture_is_not_measured_under_other_rules_when_the_files_are_missing(fit):
    with pytest.raises(InputError, match=r"suricata\.yaml names the rule-files gone\.rules"):
        fit("rule-files: [gone.rules]")


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """Unpack a trial's archives as a receiver has them. Return what its command line sets."""
    monkeypatch.setattr(suricata, "RULES", tmp_path / "staged")

    def stage(trial, logs):
        for folder, files in zip(suricata.input_folders(trial.cell.engine), (trial.rules, trial.side), strict=True):
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
        logs.mkdir()
        suricata.seed_data(trial.cell.engine, logs)
        return dict(word.split("=", 1) for word in suricata.command(trial.cell.engine, logs) if "=" in word)

    return stage


@pytest.mark.parametrize(
    ("text", "name"), [("threshold-file: /srv/ids/hush.conf", "hush.conf"), ("", "threshold.config")]
)
def test_the_files_thresholds_reach_the_engine(fit, stage, tmp_path, text, name):
    hush = "suppress gen_id 1, sig_id 1, track by_src, ip 198.18.0.9\n"
    trial = fit(text, {"threshold.config": "# unused\n", "sigs/threshold.config": "# unused\n", name: hush})
    assert Path(stage(trial, tmp_path / "logs")["threshold-file"]).read_text() == hush
    assert "198.18.0.9/32" in trial.plan.named_networks()
    assert "threshold-file" not in trial.changes


def test_reputation_lists_and_scripts_go_along(fit):
    files = {"rep/kinds": "1,Bad,bad\n", "rep/a/ips": "198.19.0.1,1,9\n", "rep/b/ips": "198.19.0.2,1,9\n"}
    trial = fit(
        "reputation-categories-file: /srv/ids/rep/kinds\ndefault-reputation-path: /srv/ids/rep\n"
        "reputation-files: [a/ips, b/ips]\noutputs: [{lua: {enabled: yes, scripts-dir: /srv/lua, scripts: [log.lua]}}]",
        files | {"lua/log.lua": "-- log\n", "sigs/office.rules": rule(1, "lua:m.lua; "), "sigs/m.lua": "-- match\n"},
    )
    paths = [trial.config["reputation-categories-file"], *trial.config["reputation-files"]]
    assert [side_file(trial, path) for path in paths] == list(files.values())
    lua = get(trial.config, "outputs.lua")
    assert [side_file(trial, f"{lua['scripts-dir']}/{name}") for name in lua["scripts"]] == ["-- log\n"]
    assert trial.rules["m.lua"] == "-- match\n"
    assert {"198.19.0.1/32", "198.19.0.2/32"} <= set(trial.plan.named_networks())
    assert not [key for key in trial.changes if "reputation" in key or "lua" in key]


@pytest.mark.parametrize("path", ["seen.lst", "/srv/ids/sigs/seen.lst", "../sigs/seen.lst"])
@pytest.mark.parametrize("is_in_rule", [True, False], ids=["in a rule", "in the file"])
def test_each_trial_starts_from_the_same_dataset(fit, stage, tmp_path, path, is_in_rule):
    files = {"sigs/seen.lst": "YQ==\n"}
    if is_in_rule:
        trial = fit("", files | {"sigs/office.rules": rule(1, f"dataset:set,seen,type string,state {path}; ")})
        name = trial.rules["suribench.rules"].partition("state ")[2].partition(";")[0]
    else:
        trial = fit(f"datasets: {{seen: {{type: string, state: {path}}}}}", files)
        name = get(trial.config, "datasets.seen.state")
    for logs in (tmp_path / "first", tmp_path / "second"):
        state = Path(stage(trial, logs)["default-data-dir"], name).resolve()
        assert state.is_relative_to(logs / DATA)
        assert state.read_text() == "YQ==\n"
        state.write_text("Yg==\n")
    assert (tmp_path / "copy/sigs/seen.lst").read_text() == "YQ==\n"


def test_a_changed_side_file_is_another_sensor_and_a_changed_password_is_not(fit):
    def digest(password, thresholds):
        return fit(f"password: {password}", {"threshold.config": thresholds}).record["base_configs"][LABEL]["sha256"]

    assert digest("a", "# one") == digest("b", "# one") != digest("a", "# two")


OUTPUTS = """
outputs:
  - eve-log: {enabled: yes, filetype: unix_stream, filename: /nsm/run/eve.sock, types: [alert]}
  - fast: {enabled: yes, filename: ../../nsm/fast.log}
  - pcap-log: {enabled: yes, dir: /nsm/pcap, filename: /nsm/all.pcap}
  - file-store: {version: 2, enabled: yes, dir: /nsm/files/}
  - tls-store: {enabled: yes, certs-log-dir: /nsm/certs}
  - syslog: {enabled: yes, facility: local5}
  - stats: {enabled: yes, filename: /nsm/stats.log}
pid-file: /nsm/run/pid
daemon-directory: /nsm
default-data-dir: /nsm/data
unix-command: {enabled: auto, filename: /nsm/run/command.sock}
logging: {default-log-level: info, outputs: [{file: {enabled: yes, filename: /nsm/ids.log}}]}
datasets: {seen: {type: string, save: /nsm/seen.lst}}
"""


def test_outputs_stay_on_and_in_the_trials_folder(fit):
    config = fit(OUTPUTS).config
    assert "nsm" not in str(config)
    assert not [value for __, value in leaves(config["outputs"]) if isinstance(value, str) and "/" in value]
    off = [name for output in config["outputs"] for name, options in output.items() if options["enabled"] != "yes"]
    assert (off, len(config["outputs"]), get(config, "outputs.eve-log.filetype")) == (["syslog"], 7, "regular")


def test_two_logs_do_not_share_a_file(fit):
    config = fit("outputs: [{eve-log: {enabled: yes}}, {eve-log: {enabled: yes, filetype: redis}}]").config
    assert len({output["eve-log"].get("filename", "eve.json") for output in config["outputs"][:2]}) == 2


def test_no_secret_is_stored(fit):
    text = """
# The old password was XYZZY1.
outputs:
  - eve-log:
      enabled: yes  # XYZZY2
      filetype: redis
      redis: {server: queue.invalid, username: XYZZY3, password: &shared XYZZY4}
  - eve-log: !include /srv/ids/web.yaml
  - syslog: {enabled: yes, api_key: XYZZY5}
logging: {token: *shared}
af-packet: [{interface: tap7, ebpf-token: XYZZY6}]
include: [site.yaml]
"""
    files = {
        "web.yaml": "{enabled: yes, filetype: web, filename: 'https://ids:XYZZY7@siem.invalid/in?key=XYZZY8'}",
        "site.yaml": "shipper: {client_secret: XYZZY9, to: ['https://siem.invalid/XYZZY10']}",
        "sigs/office.rules": "# From https://rules.invalid/XYZZY11/all.tar.gz\n" + rule(1),
    }
    trial = fit(text, files)
    assert "XYZZY" not in trial.stored + str(trial.rules) + str(trial.side)
    assert get(trial.config, "outputs.eve-log").items() >= {"enabled": "yes", "filetype": "regular"}.items()
    assert trial.changes["outputs.eve-log.filetype"] == ("redis", "regular")


def test_a_syntax_error_does_not_quote_a_secret(fit):
    with pytest.raises(InputError, match=r"site\.yaml is not valid YAML") as refusal:
        fit("include: site.yaml", {"site.yaml": "redis:\n  password: XYZZY: x"})
    assert "XYZZY" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "key", "yours", "in_trial"),
    [
        ("host-mode: router", "host-mode", "router", "sniffer-only"),
        ("stats: {interval: 30}", "stats.interval", "30", "1"),
        ("run-as: {group: ids}", "run-as", "group: ids", "root"),
        ("detect: {delayed-detect: yes}", "detect.delayed-detect", "yes", "no"),
        ("af-packet: [{interface: tap7, defrag: yes}]", "af-packet.defrag", "yes", "no"),
        ("af-packet: [{interface: tap7, xdp-mode: driver}]", "af-packet.xdp-mode", "driver", "not set"),
        ("af-packet: [{interface: a}, {interface: b}]", "af-packet.interface", "a, b; the settings of a apply", "eth1"),
        ("unix-command: {enabled: auto}", "unix-command", "enabled: auto", "off"),
        (OUTPUTS, "outputs.pcap-log.dir", "/nsm/pcap", "suribench-data"),
        (OUTPUTS, "logging", "default-log-level: info", "the console, at level info"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_a_change_is_listed(fit, text, key, yours, in_trial):
    assert fit(text).changes[key] == (yours, in_trial)


def test_what_is_unchanged_is_not_listed(fit):
    trial = fit("runmode: autofp\nflow: {memcap: 1gb}\nunix-command: {enabled: no}\noutputs: [{fast: {enabled: no}}]")
    kept = ("vars", "runmode", "flow", "rule-files", "unix-command", "outputs.fast", "mode")
    assert not [key for key in trial.changes if key.startswith(kept)]


def test_an_output_that_is_switched_off_is_one_row_at_most(fit):
    changes = fit(OUTPUTS, factors="config.outputs.fast.enabled: no").changes
    assert {key: row for key, row in changes.items() if "syslog" in key or "fast" in key} == {
        "outputs.syslog.enabled": ("yes", "no")
    }


def test_the_report_has_every_change(fit):
    trial = fit(OUTPUTS)
    section = str(sensor_section(SimpleNamespace(provenance=trial.record)))
    assert f"{LABEL}: yours, and in the trial" in section
    assert all(text in section for key, row in trial.changes.items() for text in (key, *row))


@pytest.mark.parametrize(
    ("text", "is_inline"),
    [
        ("af-packet: [{interface: a, copy-mode: ips, copy-iface: b}, {interface: b}]", True),
        ("netmap: [{interface: default, copy_mode: ips}]", True),
        ("dpdk: {interfaces: [{interface: a, copy-mode: tap}]}", True),
        ("nfq: {mode: repeat}", True),
        ("stream: {inline: yes}", True),
        ("stream: {inline: auto}\nnfq:\ndpdk: {interfaces: [{interface: a, copy-mode: none}]}", False),
    ],
)
def test_an_inline_sensor_is_measured_as_a_passive_one_and_says_so(fit, text, is_inline):
    trial = fit(text)
    assert trial.record["base_configs"][LABEL]["inline"] == ("mode" in trial.changes) == is_inline
    assert "copy-" not in str(trial.config["af-packet"])
    assert trial.config["host-mode"] == "sniffer-only"


@pytest.mark.parametrize("is_included", [False, True])
@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("runmode: fastest", "runmode"),
        ("af-packet: [{interface: a, threads: many}]", "af-packet.threads"),
        ("af-packet: {interface: a}", "af-packet"),
        ("threading:\n  detect-thread-ratio: half", "threading.detect-thread-ratio"),
        ("rule-files: office.rules", "rule-files"),
        ("bpf-filter: [port 80]", "bpf-filter"),
        ("vars:\n  address-groups:\n    HOME_NET: 198.18.0.0/33", "vars.address-groups.HOME_NET"),
    ],
)
def test_a_bad_value_names_its_file_and_key(fit, text, key, is_included):
    with pytest.raises(InputError, match=rf"copy/{'site' if is_included else 'suricata'}\.yaml: {key} cannot be"):
        fit("include: site.yaml" if is_included else text, {"site.yaml": text})


def test_a_fragment_is_no_base_config(fit):
    with pytest.raises(InputError, match=r"suricata\.yaml has no 'vars'"):
        fit(head="stream: {memcap: 1gb}")


def test_the_matrix_adds_a_variable_and_switches_an_event_type_off(fit):
    trial = fit(
        "outputs: [{eve-log: {enabled: yes, types: [alert, flow, dns]}}]",
        factors="config.vars.address-groups.RELAYS: 198.18.5.0/24, config.outputs.eve-log.types.flow.enabled: no",
    )
    assert get(trial.config, "vars.address-groups.RELAYS") == "198.18.5.0/24"
    assert "198.18.5.0/24" in trial.plan.named_networks()
    assert trial.cell.engine["event_types"] == ["dns"]


def test_the_secrets_of_a_plugins_settings_are_not_stored(fit):
    text = """
shipper:
  headers: [{name: X-Api-Key, value: XYZZY1}]
  server: "user:XYZZY2@db:5432"
  args: --password XYZZY3
  requirepass: XYZZY4
  hmac-salt: XYZZY5
"""
    assert "XYZZY" not in str(fit(text).config)


def test_a_setting_reaches_every_output_of_its_kind(fit):
    logs = 'outputs: [{eve-log: {enabled: yes}}, {eve-log: {enabled: yes, filetype: syslog, prefix: "@cee: "}}]'
    outputs = fit(logs, {}, "config.outputs.eve-log.enabled: no").config["outputs"][:2]
    assert [output["eve-log"]["enabled"] for output in outputs] == ["no", "no"]
    assert "prefix" not in outputs[1]["eve-log"]


def test_what_the_packets_held_is_written_where_nothing_is_fetched(fit):
    kinds = {"pcap-log": "dir", "file-store": "dir", "tcp-data": "filename"}
    config = fit(f"outputs: {[{kind: {'enabled': 'yes'}} for kind in kinds]}").config
    assert all(get(config, f"outputs.{kind}.{key}").startswith("suribench-data") for kind, key in kinds.items())


def test_the_changelogs_upgrade_step_brings_the_old_overrides_back(fit):
    networks = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,198.18.0.0/16"
    named = f'home_net: "{networks}", config.vars.address-groups.EXTERNAL_NET: "!$HOME_NET", runmode: workers'
    config = fit("runmode: autofp", {}, f"{named}, cluster_type: cluster_flow, rules: builtin").config
    groups = config["vars"]["address-groups"]
    assert (groups["HOME_NET"], groups["EXTERNAL_NET"], config["runmode"]) == (f"[{networks}]", "!$HOME_NET", "workers")
