"""Each of these stops a sweep with one message, before it turns to any host."""

import shutil

import pytest
import yaml
from labs import Lab

PAIR = {
    "receivers": {"hosts": {"receiver": {"sender": "sender", "test_interfaces": ["rx0"]}}},
    "senders": {"hosts": {"sender": {"test_interfaces": ["tx0"]}}},
}


@pytest.fixture
def refusal(tmp_path):
    """Run a sweep on a pair whose ssh only notes that it was called."""
    ssh, called = tmp_path / "ssh", tmp_path / "ssh.called"
    ssh.write_text('#!/bin/sh\ntouch "$0.called"\nexit 255\n')
    ssh.chmod(0o755)
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump(PAIR))
    lab = Lab("none", tmp_path / "hosts.yml", "receiver", "sender", {"ansible_ssh_executable": ssh})

    def sweep(factors, *options):
        error = lab.sweep(tmp_path, f"matrix: {{{factors}}}", *options).error
        assert not called.exists() and not (tmp_path / "results").exists()
        return error

    return sweep


@pytest.mark.parametrize(
    ("factors", "cause"),
    [("laod: 2", "Did you mean 'load'"), ("trace: matrix.yml", "pcap"), ("rules: disabled.rules", "enabled")],
)
def test_a_bad_matrix(refusal, tmp_path, factors, cause):
    (tmp_path / "disabled.rules").write_text('# alert ip any any -> any any (msg:"off"; sid:1;)\n')
    assert cause in refusal(factors)


@pytest.mark.parametrize(
    ("trace", "rate", "cause"),
    [("mixed-years-apart.pcap", "", "Set pps or mbps"), ("small-snaplen-96.pcap", "pps: 4k", "96 bytes")],
)
def test_an_unusable_capture(refusal, shared_data, tmp_path, trace, rate, cause):
    shutil.copy(shared_data("captures") / trace, tmp_path)
    assert cause in refusal(f"trace: {trace}, {rate}")


def test_a_limit_that_would_skip_the_plan(refusal):
    assert "sweep_receiver" in refusal("pps: 10k", "--limit", "receiver,sender")
