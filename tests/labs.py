"""Driving a lab as a user does: through ansible-playbook and ssh."""

import csv
import hashlib
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLAYBOOK = str(Path(sys.executable).with_name("ansible-playbook"))
# Waits on the receiver for traffic to flow, then acts.
DURING_TRAFFIC = """
count() { cat /sys/class/net/rx0/statistics/rx_packets; }
before=$(count); for _ in $(seq 3000); do [ $(count) -gt $((before + 500)) ] && break; sleep 0.02; done
engine=$(ls /run/suribench | grep receiver.engine | cut -d. -f3)
"""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def number(text):
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?\d*\.\d+(e-\d+)?", text) else text or None


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [{column: number(text) for column, text in row.items()} for row in csv.DictReader(file)]


def stored(results):
    return len(list(results.glob("trials/[!.]*")))


def fingerprints(results):
    return {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in results.glob("trials/[!.]*/*")}


@dataclass
class Run:
    status: int
    output: str
    results: Path | None = None
    # What a fixture saw on the hosts around the run. By the time that a test asks, other runs may have changed them.
    seen: dict = field(default_factory=dict)

    def succeeded(self):
        assert self.status == 0, self.output
        return self

    @property
    def error(self):
        """The one message of a run that stopped."""
        errors = [line for line in self.output.splitlines() if "ERROR" in line]
        assert self.status != 0 and len(errors) == 1, self.output
        return errors[0]

    def changes(self, *hosts):
        return sum(int(re.search(rf"^{host} +: .*changed=(\d+)", self.output, re.MULTILINE)[1]) for host in hosts)

    @property
    def trials(self):
        return table(self.results / "trials.csv")

    @property
    def sweep(self):
        return json.loads((self.results / "sweep.json").read_text())

    def record(self, row):
        return json.loads((self.results / "trials" / row["trial"] / "trial.json").read_text())

    def valid(self, **factors):
        """The valid trials of the cells with these factors; there must be one."""
        rows = [row for row in self.trials if row["status"] == "ok" and factors.items() <= row.items()]
        assert rows, f"no valid trial with {factors}\n{self.output}"
        return rows


@dataclass
class Lab:
    name: str
    inventory: Path
    receiver: str
    sender: str
    variables: dict

    @property
    def access(self):
        return Path("/var/lib/suribench-labs", self.name, "access")

    def command(self, playbook, *options, **variables):
        extra = json.dumps({**self.variables, **variables}, default=str)
        return [PLAYBOOK, "-i", str(self.inventory), playbook, "-e", extra, *map(str, options)]

    def start(self, playbook, *options, **variables):
        return subprocess.Popen(
            self.command(playbook, *options, **variables),
            cwd=ROOT,
            env={**os.environ, "ANSIBLE_NOCOLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )

    def play(self, playbook, *options, **variables):
        process = self.start(playbook, *options, **variables)
        output = process.communicate()[0]
        return Run(process.returncode, output, variables.get("results"))

    def play_at_once(self, *commands, **variables):
        """Each command is a playbook and its options."""
        processes = [self.start(*command.split(), **variables) for command in commands]
        return [Run(output=process.communicate()[0], status=process.returncode) for process in processes]

    def sweep(self, folder, matrix, *options, **variables):
        (folder / "matrix.yml").write_text(matrix)
        variables = {"matrix": folder / "matrix.yml", "results": folder / "results", **variables}
        return self.play("sweep.yml", *options, **variables)

    def ssh(self, host, script, check=True):
        """Run a script as root on a host."""
        command = ["ssh", "-F", self.access / "ssh_config", "-oClearAllForwardings=yes", host, "sudo sh -s"]
        return subprocess.run(
            command, input=script, capture_output=True, text=True, check=check, timeout=300
        ).stdout.strip()

    def frames_sent(self):
        return int(self.ssh(self.sender, "cat /sys/class/net/tx0/statistics/tx_packets"))

    def processes(self, host):
        return self.ssh(host, "cat /proc/[0-9]*/comm 2>/dev/null", check=False).split()

    def running(self, host):
        """The names of the engines and replays on a host."""
        return [name for name in self.processes(host) if name in ("Suricata-Main", "suricata", "tcpreplay")]

    def leftovers(self, host):
        """What of a sweep still runs on a host, or lies there."""
        names = self.processes(host)
        files = self.ssh(host, "cd /var/lib/suribench && ls -d claim.json receiver sender unfetched/*", check=False)
        return [name for name in names if name.startswith("python")] + self.running(host) + files.split()
