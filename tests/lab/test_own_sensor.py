"""A copy of a sensor's folder is measured as that sensor, and leaves the receiver's own files alone."""

import pytest
from packet_samples import ethernet, ip, pcap

pytestmark = pytest.mark.shares_machine

SECRET = "swordfish-4711"
OWN_FOLDERS = "/var/lib/suricata/data /var/log/own-sensor"
FILES = {
    "etc/suricata/suricata.yaml": f"""%YAML 1.1
---
include: [/etc/suricata/networks.yaml]
runmode: autofp
default-rule-path: /var/lib/suricata/rules
rule-files: !include /etc/suricata/chosen.yaml
threshold-file: /etc/suricata/quiet.conf
reputation-categories-file: /etc/suricata/iprep/categories.txt
default-reputation-path: /etc/suricata/iprep
reputation-files: [bad.list]
af-packet:
  - {{interface: enp9s0, threads: 1, bpf-filter: not host 198.18.7.9, copy-mode: ips, copy-iface: enp9s1}}
outputs:
  - eve-log: {{enabled: yes, filetype: redis, redis: {{password: {SECRET}}}, types: [alert, flow]}}
  - pcap-log: {{enabled: yes, filename: log.pcap, limit: 100mb, dir: /var/log/own-sensor}}
  - file-store: {{version: 2, enabled: yes, dir: /var/log/own-sensor/files}}
  - tcp-data: {{enabled: yes, type: dir}}
  - lua: {{enabled: yes, scripts-dir: /etc/suricata/lua, scripts: [note.lua]}}
""",
    "etc/suricata/networks.yaml": """%YAML 1.1
---
vars:
  address-groups: {HOME_NET: "[198.18.7.0/24]", EXTERNAL_NET: any, PRINTERS: "[198.19.7.0/25]"}
  port-groups: {DISCARD: "9"}
""",
    "etc/suricata/chosen.yaml": "%YAML 1.1\n---\n- site.rules\n",
    "etc/suricata/quiet.conf": "suppress gen_id 1, sig_id 2\n",
    "etc/suricata/iprep/categories.txt": "1,Bad,Known to be bad\n",
    "etc/suricata/iprep/bad.list": "198.19.7.128/25,1,100\n",
    "etc/suricata/lua/note.lua": """
function init(args) return {type = "packet", filter = "alerts"} end
function setup(args) local file = io.open("/var/log/own-sensor/note", "w"); if file then file:close() end end
function log(args) end
function deinit(args) end
""",
    "var/lib/suricata/rules/site.rules": """
alert udp $HOME_NET any -> $PRINTERS $DISCARD (msg:"to a printer"; content:"hello"; sid:1;)
alert udp any any -> any any (msg:"suppressed"; content:"hello"; sid:2;)
alert udp any any -> any any (msg:"to a bad host"; content:"hello"; iprep:dst,Bad,>,50; sid:3;)
alert udp any any -> any any (msg:"new"; pkt_data; content:"hello"; ip.dst; dataset:set,seen,type ipv4,state seen; sid:4;)
""",  # noqa: E501
    "var/lib/suricata/rules/unused.rules": 'alert ip any any -> any any (msg:"not chosen"; sid:9;)\n',
}
# Each pass has 20 datagrams to a printer, 10 to a bad host, and 5 that the filter takes out.
PAIRS = [("198.18.7.1", "198.19.7.1")] * 20 + [("198.18.7.2", "198.19.7.200")] * 10 + [("198.18.7.9", "198.19.7.1")] * 5
MATRIX = """
repetitions: 2
matrix:
  base_config: sensor/etc/suricata/suricata.yaml
  trace: site.pcap
  pps: 200
  config.outputs.eve-log.types.flow.enabled: no
"""


@pytest.fixture(scope="session")
def run(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    for name, text in FILES.items():
        (path := folder / "sensor" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / "site.pcap").write_bytes(pcap([ethernet(ip(*pair)) for pair in PAIRS]))
    lab.ssh("receiver", f"mkdir -p {OWN_FOLDERS}; echo 198.19.7.1 >/var/lib/suricata/data/seen")
    run = lab.sweep(folder, MATRIX)
    run.seen["lines"] = lab.ssh("receiver", f"find {OWN_FOLDERS} -type f -exec grep -Hc '' {{}} +; rm -r {OWN_FOLDERS}")
    return run.succeeded()


def test_each_repetition_raises_the_alerts_of_the_sensors_own_files(run):
    found = [run.record(row)["signatures"] for row in run.valid(runmode="autofp")]
    assert [{sid: fired["alerts"] for sid, fired in each.items()} for each in found] == [{"1": 20, "3": 10, "4": 2}] * 2


def test_the_filters_packets_are_taken_out_on_purpose(run):
    for row in run.valid():
        assert (row["sent"], row["decoded"], row["bypassed"], row["loss_percent"]) == (35, 30, 5, 0)


def test_nothing_is_written_outside_the_trials_folder(run):
    assert run.seen["lines"] == "/var/lib/suricata/data/seen:1"


def test_no_packet_or_stored_file_is_fetched(run):
    assert [path for path in run.results.glob("trials/*/*") if path.is_dir() or "pcap" in path.name] == []


def test_no_secret_reaches_the_results(run):
    assert SECRET not in run.output
    assert [file for file in run.results.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()] == []


def test_the_plan_and_the_report_say_what_the_lab_changed(run):
    for text in (run.output, (run.results / "report.html").read_text()):
        assert "enp9s0" in text and "passive" in text
