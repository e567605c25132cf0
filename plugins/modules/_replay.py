# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _replay
short_description: (private) Send a trial's traffic, and hand over the sender's logs
description: A generator that dies or misses its deadline is a result, and does not fail the task.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private, suribench.lab.private.order, suribench.lab.private.dest]
options:
  step:
    description:
      - One sender takes V(send).
      - Several take V(arm), then the receiver gives the V(signal), and then each takes V(collect). The signal is a
        frame on the test cables, so their clocks need not agree.
    type: str
    choices: [send, arm, signal, collect]
    default: send
  share: {description: "Of several senders, this one's place in the order's C(shares).", type: int, default: 0}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks/steps."
RETURN = ""

import os
import select
import socket
import time
from signal import SIGKILL
from typing import Any, cast

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.frames import EXPERIMENTAL_ETHERTYPE, SIGNAL_MAC
from ..module_utils.generators import sending_end
from ..module_utils.generators.cores import replay_cpus
from ..module_utils.guard import refuse_unsafe
from ..module_utils.order import Order, Traffic
from ..module_utils.trial import claim
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.job import DEST, ORDER, answer
from ..module_utils.trial.link import await_link, carrier_changes
from ..module_utils.trial.monitor import Monitor
from ..module_utils.trial.nic_counters import await_counters, frames_transmitted
from ..module_utils.trial.packet_socket import listen
from ..module_utils.trial.processes import detach, end_registered, forget, register, registered
from ..module_utils.trial.pulse import start_pulse
from ..module_utils.trial.reset import reset
from ..module_utils.waiting import wait_until

STEPS = ["send", "arm", "signal", "collect"]
# From the signal to the traffic, so that the task that gave it has left the receiver.
LEAD_S = 0.3


class Sender:
    def __init__(self, order: Order, share: int) -> None:
        self.order, self.folder, self.traffic, self.suffix = order, TrialFolder("sender"), order["traffic"], ""
        if shares := self.traffic.get("shares"):
            self.traffic, self.suffix = cast(Traffic, {**self.traffic, **shares[share]}), shares[share]["suffix"]
        self.interfaces = self.traffic["interfaces"]

    def send(self) -> dict[str, Any]:
        self._get_ready()
        register("sender", "module", os.getpid())
        self._generate()
        forget("sender")
        return {"archive": self.folder.pack()}

    def arm(self) -> None:
        self._get_ready()
        listener = listen(self.interfaces[0], SIGNAL_MAC)
        deadline = time.monotonic() + self.order["timeouts"]["start_s"]

        def send_when_told() -> None:
            while select.select([listener], [], [], max(0, deadline - time.monotonic()))[0]:
                if listener.recv(1 << 16).startswith(self._signal_frame()):
                    signalled = time.monotonic()
                    self.folder.write("signal-heard", {})
                    listener.close()
                    time.sleep(max(0, signalled + LEAD_S - time.monotonic()))
                    self._generate(signalled=signalled)
                    return

        detach("sender", "share", send_when_told, self.folder.root / "error")

    def signal(self) -> None:
        cables = []
        for name in self.order["engine"]["interfaces"]:
            refuse_unsafe(name)
            cables.append(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0))
            cables[-1].bind((name, 0))
        for cable in cables * self.traffic["signals"]:
            cable.send(self._signal_frame())

    def collect(self) -> dict[str, Any]:
        claim.renew()
        folder, stall_s, shares = self.folder, self.order["timeouts"]["stall_s"], registered("sender", "share")
        if not shares:
            raise HostError("The sender was restarted or reset during the trial. Run the same command again to resume.")
        heard = wait_until(lambda: folder.has("signal-heard"), stall_s)
        wait_until(lambda: not heard or not shares[0].is_alive(), self.traffic["deadline_s"] + 2 * stall_s, 0.05)
        end_registered("sender")
        if not heard:
            raise HostError(
                f"The receiver's start signal did not arrive on {self.interfaces[0]}. With several senders, the "
                "cables and any switch must carry broadcast frames from the receiver too."
            )
        if not folder.has(f"replay{self.suffix}"):
            raise HostError(f"The replays were killed, or could not start. {folder.root / 'error'} may say why.")
        (folder.logs / "signal-heard.json").unlink()
        return {"archive": folder.pack()}

    def _get_ready(self) -> None:
        if not set(self.order["sender_cpus"]) <= (allowed := os.sched_getaffinity(0)):
            raise HostError(f"sweep_sender_cpus names a core that the sender lacks. It has {sorted(allowed)}.")
        claim.renew()
        reset("sender", self.interfaces)
        for name in self.interfaces:
            await_link(name)
        self.folder.create(self.order["ticket"])
        # Import now: the module's files are gone once the task that armed the sender ends.
        self._send = sending_end(self.order)

    def _generate(self, **more: float) -> None:
        logs, interfaces = self.folder.logs, self.interfaces
        monitor = Monitor(logs / f"sender{self.suffix}-monitor.jsonl", interfaces, self.order["timeouts"]["sample_s"])
        links, before = carrier_changes(interfaces), frames_transmitted(interfaces)
        pulse = start_pulse("sender", logs / f"sender{self.suffix}-stalls.jsonl")
        record = self._send(self.traffic, logs, monitor, self.order["sender_cpus"] or replay_cpus(interfaces[0]))
        pulse.send(SIGKILL)
        await_counters(interfaces)
        # tcpreplay also counts the frames that its kernel then drops.
        record["transmitted"] = frames_transmitted(interfaces) - before
        record["lost_links"] = [name for name, changes in carrier_changes(interfaces).items() if changes != links[name]]
        self.folder.write(f"replay{self.suffix}", {**record, **more})
        self.folder.finish()

    def _signal_frame(self) -> bytes:
        header = b"\xff" * 6 + bytes.fromhex(SIGNAL_MAC.replace(":", "")) + EXPERIMENTAL_ETHERTYPE.to_bytes(2, "big")
        return header + f"{self.order['run']} {self.order['id']}".encode().ljust(64, b"\0")


def main() -> None:
    step, share = {"type": "str", "choices": STEPS, "default": "send"}, {"type": "int", "default": 0}
    module = AnsibleModule({"step": step, "share": share, **ORDER, **DEST})
    answer(module, getattr(Sender(module.params["order"], module.params["share"]), module.params["step"]))


if __name__ == "__main__":
    main()
