"""The pieces that read a user's own configuration: its copied folder, its networks and its secrets."""

import pytest
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.base import parse_config
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.copy_folder import CopiedFolder
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.networks import flatten_group, networks_in
from ansible_collections.suribench.lab.plugins.plugin_utils.suricata.config.secrets import without_secrets


@pytest.fixture
def search(tmp_path):
    """Look for a pattern among some files, from a configuration that lies in etc/ids."""

    def search(pattern, *names):
        for name in ("etc/ids/suricata.yaml", *names):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return [str(path.relative_to(tmp_path)) for path in CopiedFolder(tmp_path / "etc/ids").find_all(pattern)]

    return search


@pytest.mark.parametrize(
    ("right", "decoy"),
    [
        ("srv/ids/sigs/a.rules", "etc/ids/sigs/a.rules"),
        ("etc/ids/sigs/a.rules", "etc/ids/a.rules"),
        ("etc/sigs/a.rules", "etc/ids/a.rules"),
        ("etc/ids/a.rules", "etc/ids/old/a.rules"),
        ("etc/ids/renamed/a.rules", "elsewhere/a.rules"),
    ],
    ids=["whole tree", "folder within", "folders side by side", "one folder", "renamed folder"],
)
def test_the_file_with_most_of_the_path_in_common_is_taken(search, right, decoy):
    assert search("/srv/ids/sigs/a.rules", right, decoy) == [right]


def test_of_two_namesakes_neither_is_guessed(search):
    assert search("/srv/sigs/a.rules", "etc/ids/monday/a.rules", "etc/ids/friday/a.rules") == []


def test_a_wildcard_takes_namesakes_in_order(search):
    files = ["etc/ids/sigs/east/a.rules", "etc/ids/sigs/west/a.rules"]
    assert search("/srv/sigs/*/a.rules", *reversed(files)) == files


def test_a_wildcard_for_a_folder_that_was_not_copied_takes_no_other_folder(search):
    assert search("/srv/sigs/*.rules", "etc/ids/retired/a.rules") == []


def test_a_single_name_is_no_pattern(tmp_path):
    (tmp_path / "a1.yaml").touch()
    (tmp_path / "a[1].yaml").touch()
    assert CopiedFolder(tmp_path).find("/srv/a[1].yaml") == tmp_path / "a[1].yaml"


@pytest.mark.parametrize(
    ("text", "flat"),
    [
        ("[198.18.0.0/16, 198.19.0.7]", "198.18.0.0/16,198.19.0.7/32"),
        ("[$SITE, !$GUESTS]", "198.18.0.0/16,!198.18.8.0/24,!198.18.9.0/24"),
        ("[![198.18.1.0/24,198.18.2.0/24],198.18.0.0/16]", "!198.18.1.0/24,!198.18.2.0/24,198.18.0.0/16"),
        ("![!$SITE]", "198.18.0.0/16"),
        ("198.18.0.4-198.18.0.8", "198.18.0.4/30,198.18.0.8/32"),
        ("[198.18.3.9/255.255.255.0,2001:DB8::/32]", "198.18.3.0/24,2001:db8::/32"),
        ("ANY", "any"),
    ],
)
def test_a_group_becomes_plain_networks(text, flat):
    groups = {"HOME_NET": text, "SITE": "198.18.0.0/16", "GUESTS": "[198.18.8.0/24,198.18.9.0/24]"}
    assert flatten_group("HOME_NET", groups) == flat


@pytest.mark.parametrize("text", ["$HOME_NET", "$NOWHERE", "198.18.0.0/33", "198.18.0.1-::1", "!any", ["198.18.0.1"]])
def test_a_group_that_names_no_networks_is_an_error(text):
    with pytest.raises(ValueError, match=r"\w"):
        flatten_group("HOME_NET", {"HOME_NET": text})


def test_networks_are_found_among_other_numbers():
    text = "suppress sig_id 7, ip 198.18.4.0/24\n198.19.0.9,1,80\nnot host 2001:db8::1 at 12:30:00 in 7.0.10"
    assert networks_in(text) == {"198.18.4.0/24", "198.19.0.9/32", "2001:db8::1/128"}


@pytest.mark.parametrize(
    "text",
    [
        "out: {password: XYZZY}",
        "out: {sasl.password: XYZZY}",
        "out: {accessKey: XYZZY}",
        "out: {tokens: [XYZZY]}",
        "out: {credentials: {XYZZY: admin}}",
        "out: {filetype: redis, redis: {server: XYZZY}}",
        "out: {filetype: my_queue, my-queue: {broker: XYZZY}}",
        "out: {url: 'amqp://ids:XYZZY@queue.invalid'}",
        "out: {url: 'amqp://ids:a@XYZZY/b@queue.invalid'}",
        "out: {url: 'https://chat.invalid/in?sig=XYZZY'}",
        "out: {url: 'https://chat.invalid/in/XYZZY'}",
        "out: {headers: ['Authorization: Basic XYZZY']}",
        "out: {database: 'host=db password=XYZZY'}",
        "vars: {queue-password: XYZZY}",
        "datasets: {feed: {type: string, api-key: XYZZY}}",
        "outputs.0.eve-log.redis.password: XYZZY",
    ],
)
def test_a_secret_is_removed(text):
    assert "XYZZY" not in str(without_secrets(parse_config(text, "t")))


@pytest.mark.parametrize(
    "text",
    [
        "vars: {address-groups: {TOKEN_SERVERS: 198.18.0.1}, port-groups: {AUTH: 113}}",
        "vars.address-groups.SECRET_NET: 198.18.0.1",
        "datasets: {leaked-passwords: {type: sha256, load: leaked.lst}, redis: {type: ipv4}}",
        "datasets.bad-tokens.type: string",
        "libhtp: {server-config: [{auth: {address: [198.18.0.1], personality: IIS_7_0}}]}",
        "types: [{pgsql: {passwords: yes}}, {http: {custom: [Authorization, Cookie]}}]",
        "{stream: {bypass: yes}, exception-policy: pass-flow, action-order: [pass, drop], community-id-seed: 7}",
    ],
)
def test_what_only_sounds_secret_is_kept(text):
    assert without_secrets(parse_config(text, "t")) == parse_config(text, "t")
