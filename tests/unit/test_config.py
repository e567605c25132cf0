import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils import plain_yaml
from ansible_collections.suribench.lab.plugins.plugin_utils.errors import InputError
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config import compose, settings, tree
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.base import parse_config

STOCK = """%YAML 1.1
---
vars: {address-groups: {HOME_NET: "[10.0.0.0/8]"}}
outputs:
  - eve-log:
      enabled: yes
      filetype: redis
      filename: /var/log/suricata/eve.json
      #community-id: false
      types:
        - alert:
            # payload: yes   # a comment
            tagged-packets: yes
        - dns
  - stats: {enabled: no}
af-packet:
  - interface: eth0
    # Note: the ring is per thread
    #ring-size: 2048
    copy-iface: eth1
    threads: 3
  - interface: default
    block-size: 65536
stream:
  memcap: 64mb
  reassembly:
    depth: 1mb
#napatech:
#  streams: 4
"""
RENDERED = """
outputs: [{stats: {enabled: yes}}]
af-packet: [{interface: rx0, threads: 2}]
threading: {detect-thread-ratio: 1.25}
"""


def composed(base=STOCK):
    return lambda values: compose.compose(parse_config(base, "base"), parse_config(RENDERED, "t"), values, 2)


def test_values_reach_suricata_as_they_were_written():
    text = "a: no\nb: 010\nc: 1:30\nd: 4.10\ne:\nf: ''\ng: '!$X'\n"
    dumped = plain_yaml.dump(parse_config(text, "t"))
    assert dumped.startswith("%YAML 1.1\n---\na: no\nb: 010\nc: 1:30\nd: 4.10\n")
    assert parse_config(dumped, "t") == {
        "a": "no",
        "b": "010",
        "c": "1:30",
        "d": "4.10",
        "e": None,
        "f": "",
        "g": "!$X",
    }


def test_list_items_are_set_by_name():
    result = composed()(
        {"outputs.eve-log.enabled": "no", "outputs.eve-log.types.dns.version": 2, "outputs.fast.enabled": "yes"}
    )
    assert tree.get(result, "outputs.eve-log.enabled") == "no"
    assert tree.get(result, "outputs.eve-log.types")[1] == {"dns": {"version": "2"}}
    assert [tree.item_name(output) for output in result["outputs"]] == ["eve-log", "stats", "fast"]
    assert tree.get(result, "outputs.stats.enabled") == "yes"


def test_the_test_interface_inherits_capture_settings_but_forwards_nothing():
    (entry,) = composed()(settings.settings_of({"config.af-packet.0.ring-size": 9}))["af-packet"]
    assert entry == {"interface": "rx0", "threads": "2", "block-size": "65536", "ring-size": "9"}


def test_outputs_stay_in_the_trials_folder():
    eve = tree.get(composed()({}), "outputs.eve-log")
    assert (eve["filetype"], eve["filename"]) == ("regular", "eve.json")


def test_a_setting_that_the_trial_would_override_is_refused():
    with pytest.raises(InputError, match="a trial has 'regular' there"):
        composed()({"outputs.eve-log.filetype": "syslog"})


def test_threads_default_to_what_the_base_would_start():
    pinned = "threading: {set-cpu-affinity: yes, cpu-affinity: [{worker-cpu-set: {cpu: ['2-5', 9]}}]}"
    assert compose.default_threads({}, "rx0", 16) == (16, 16)
    assert compose.default_threads(parse_config(STOCK, "s"), "rx0", 16) == (3, 16)
    assert compose.default_threads(parse_config(pinned, "s"), "rx0", 16) == (5, 5)
    assert tree.get(composed(pinned)({}), "threading.cpu-affinity.worker-cpu-set.threads") == "2"


@pytest.mark.parametrize("text", ['["a', '["a"] b', "{{ 6*7 }}", "$(id)", "a: b # c", "*a", "é\n- x", "null"])
def test_a_settings_text_stays_text(text):
    tree = compose.compose({}, parse_config(RENDERED, "t"), {"sensor-name": text}, 2)
    assert parse_config(plain_yaml.dump(tree), "t")["sensor-name"] == text


def read_file(path):
    return parse_config(path.read_text(), str(path), [path])


def test_includes_are_read_from_beside_the_file(tmp_path):
    (tmp_path / "main.yaml").write_text("vars: {}\ninclude: more.yaml\nflow: !include flow.yaml\nflow.hash-size: 5")
    (tmp_path / "more.yaml").write_text("stream: {memcap: 1gb}")
    with pytest.raises(InputError, match=r"includes flow\.yaml"):
        read_file(tmp_path / "main.yaml")
    (tmp_path / "flow.yaml").write_text("memcap: 2gb")
    assert read_file(tmp_path / "main.yaml") == {
        "vars": {},
        "stream": {"memcap": "1gb"},
        "flow": {"memcap": "2gb", "hash-size": "5"},
    }


def refuse(key, value, spared=()):
    known = settings.documented_settings(STOCK, parse_config(STOCK, "s"))
    settings.refuse_unknown({key: value}, known, spared, "7")


@pytest.mark.parametrize(
    "key",
    [
        "stream.reassembly.depth",
        "af-packet.ring-size",
        "outputs.eve-log.community-id",
        "outputs.eve-log.types.alert.payload",
        "napatech.streams",
    ],
)
def test_a_setting_in_a_comment_is_known(key):
    refuse(key, 1)
    with pytest.raises(InputError, match=f"Did you mean config.{key}"):
        refuse(key + "s", 1)
    refuse(key + "s", 1, spared=[key + "s"])


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("outputs.eve-log.enabled", "nope", "is a switch"),
        ("af-packet.ring-size", "big", "plain number"),
        ("ring-size", 1, "Did you mean config.af-packet.ring-size"),
        ("napatech.streams", "30s", "without a unit"),
        ("stream", 1, "is a section"),
    ],
)
def test_a_value_that_suricata_would_misread_is_refused(key, value, message):
    with pytest.raises(InputError, match=message):
        refuse(key, value)


@pytest.mark.parametrize(
    "key", ["runmode", "af-packet.threads", "af-packet.copy-iface", "outputs.stats.enabled", "vars"]
)
def test_a_setting_that_would_falsify_a_label_is_refused(key):
    with pytest.raises(InputError, match="cannot be set in a matrix"):
        settings.refuse_managed({key: "x"})


def test_a_setting_that_a_release_lacks_is_refused_by_name():
    settings.refuse_lacking({"stream.bypass": "yes"}, (3, 2, 1), "3.2.1")
    with pytest.raises(InputError, match=r"3\.0\.1 lacks the setting stream\.bypass"):
        settings.refuse_lacking({"stream.bypass": "yes"}, (3, 0, 1), "3.0.1")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("vars.address-groups.RELAYS", "198.18.5.0/24"),
        ("vars.port-groups.RELAY_PORTS", 3128),
        ("datasets.seen.memcap", "1mb"),
        ("outputs.eve-log.types.dns.enabled", "no"),
    ],
)
def test_a_key_that_suricata_reads_and_its_file_does_not_show_is_taken(key, value):
    settings.refuse_managed({key: value})
    refuse(key, value)


@pytest.mark.parametrize(
    ("key", "message"),
    [("outputs.eve-log.types.dsn.enabled", "does not know"), ("outputs.eve-log.types.dns.enabled", "is a switch")],
)
def test_the_switch_of_an_event_type_is_still_checked(key, message):
    with pytest.raises(InputError, match=message):
        refuse(key, "nope")
