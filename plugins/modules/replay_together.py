# GNU General Public License v3.0 or later; see LICENSE.
"""Send one trial's traffic from several senders at once."""

from __future__ import annotations

DOCUMENTATION = """
module: replay_together
short_description: Start the replays of several senders by one signal, and fetch their logs
description:
  - Run V(arm) on each sender, V(signal) on the receiver, then V(collect) on each sender.
  - The signal is a frame on the test cables, so the senders' clocks need not agree.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.trial, suribench.lab.trial.fetch]
options:
  step: {description: The step to take., type: str, choices: [arm, signal, collect], required: true}
  traffic:
    description: One of the C(shares) of a cell's traffic. For V(signal), C(interfaces) and a count of C(signals).
    type: dict
    required: true
  nonce: {description: Tells this trial's signal from any other., type: str, required: true}
  cpus: {description: As for M(suribench.lab.replay)., type: list, elements: int, default: []}
"""

EXAMPLES = """
- name: Let the senders start
  suribench.lab.replay_together:
    step: signal
    traffic: {interfaces: [rx0, rx1], signals: 3}
    nonce: "{{ trial.id }}"
    limits: {start_s: 300, drain_s: 120, stop_s: 120, stall_s: 10, sample_s: 1}
"""

RETURN = """
archive: {description: The logs on the host., type: str, returned: from collect}
"""

import select
import socket
import time
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.frames import EXPERIMENTAL_ETHERTYPE, SIGNAL_MAC
from ..module_utils.generators.sending import Sending
from ..module_utils.guard import refuse_unsafe
from ..module_utils.trial import claim
from ..module_utils.trial.folders import TrialFolder
from ..module_utils.trial.job import FETCHING, run_job
from ..module_utils.trial.packet_socket import listen
from ..module_utils.trial.processes import detach, end_registered, registered
from ..module_utils.waiting import wait_until

# From the signal to the traffic, so that the task that gave it has left the receiver.
LEAD_S = 0.3


def frame(nonce: str) -> bytes:
    header = b"\xff" * 6 + bytes.fromhex(SIGNAL_MAC.replace(":", "")) + EXPERIMENTAL_ETHERTYPE.to_bytes(2, "big")
    return header + nonce.encode().ljust(64, b"\0")


def arm(params: Mapping[str, Any]) -> dict[str, Any]:
    sending = Sending(params)
    listener = listen(params["traffic"]["interfaces"][0], SIGNAL_MAC)
    deadline = time.monotonic() + params["limits"]["start_s"]

    def send_when_told() -> None:
        while select.select([listener], [], [], max(0, deadline - time.monotonic()))[0]:
            if listener.recv(1 << 16).startswith(frame(params["nonce"])):
                signalled = time.monotonic()
                sending.folder.write("signal-heard", {})
                listener.close()
                time.sleep(max(0, signalled + LEAD_S - time.monotonic()))
                sending.send(params["traffic"]["suffix"], signalled=signalled)
                return

    detach("sender", "share", send_when_told, sending.folder.root / "error")
    return {}


def signal(params: Mapping[str, Any]) -> dict[str, Any]:
    cables = []
    for name in params["traffic"]["interfaces"]:
        refuse_unsafe(name)
        cables.append(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0))
        cables[-1].bind((name, 0))
    for cable in cables * params["traffic"]["signals"]:
        cable.send(frame(params["nonce"]))
    return {}


def collect(params: Mapping[str, Any]) -> dict[str, Any]:
    claim.renew()
    folder, traffic, stall_s = TrialFolder("sender"), params["traffic"], params["limits"]["stall_s"]
    shares = registered("sender", "share")
    if not shares:
        raise HostError("The sender was restarted or reset during the trial. Run the same command again to resume.")
    heard = wait_until(lambda: folder.has("signal-heard"), stall_s)
    wait_until(lambda: not heard or not shares[0].is_alive(), traffic["deadline_s"] + 2 * stall_s, interval=0.05)
    end_registered("sender")
    if not heard:
        raise HostError(
            f"The receiver's start signal did not arrive on {traffic['interfaces'][0]}. With several senders, the "
            "cables and any switch must carry broadcast frames from the receiver too."
        )
    if not folder.has(f"replay{traffic['suffix']}"):
        raise HostError(f"The replays were killed, or could not start; {folder.root / 'error'} says why if it exists.")
    (folder.logs / "signal-heard.json").unlink()
    return {"archive": folder.pack()}


STEPS = {"arm": arm, "signal": signal, "collect": collect}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": list(STEPS), "required": True},
            **{name: {"type": "dict", "required": True} for name in ("traffic", "limits")},
            "nonce": {"type": "str", "required": True},
            "cpus": {"type": "list", "elements": "int", "default": []},
            **FETCHING,
        }
    )
    run_job(module, lambda: STEPS[module.params["step"]](module.params))


if __name__ == "__main__":
    main()
