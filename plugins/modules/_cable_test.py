# GNU General Public License v3.0 or later; see LICENSE.
from __future__ import annotations

DOCUMENTATION = """
module: _cable_test
short_description: (private) Prove with a few frames that a cable leads to the receiver
description: Run V(listen) on the receiver, V(send) on the sender, then V(verify) on the receiver.
author: The suribench maintainers (!UNKNOWN)
extends_documentation_fragment: [suribench.lab.private]
options:
  step: {description: The step to take., type: str, choices: [listen, send, verify], required: true}
  interface: {description: This host's test interface., type: str, required: true}
  nonce: {description: Tells these frames from any others., type: str, required: true}
  peer: {description: "The other end, in words, for messages.", type: str, required: true}
  mtu: {description: The largest payload that the cable must carry., type: int, default: 1500}
"""

EXAMPLES = "# fmt: text\nSee roles/sweep/tasks."
RETURN = ""

import contextlib
import socket
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import HostError
from ..module_utils.frames import EXPERIMENTAL_ETHERTYPE, MAC_HEADER
from ..module_utils.guard import refuse_unsafe
from ..module_utils.trial.link import await_link
from ..module_utils.trial.processes import REGISTER, detach, end_registered
from ..module_utils.waiting import wait_until

SMALL_PAYLOAD = 64
COPIES = 3
LISTEN_S = 300
ARRIVAL_S = 2
HEARD = REGISTER / "heard"


def listen(params: Mapping[str, Any]) -> None:
    end_registered("cable")
    # The frames are sent once, and with a switch between them the two links come up apart.
    await_link(params["interface"], f"so it does not lead to {params['peer']}")
    REGISTER.mkdir(mode=0o700, exist_ok=True)
    HEARD.write_text("")
    # Listen on every interface, so that a swapped cable can be named.
    listener = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(EXPERIMENTAL_ETHERTYPE))
    listener.settimeout(LISTEN_S)

    def note_arrivals() -> None:
        with contextlib.suppress(socket.timeout), HEARD.open("a", buffering=1) as heard:
            for __ in range(100):
                payload, (interface, *__) = listener.recvfrom(1 << 16)
                if payload.startswith(params["nonce"].encode()):
                    heard.write(f"{interface} {len(payload)}\n")

    detach("cable", "listener", note_arrivals, REGISTER / "listener-error")


def send(params: Mapping[str, Any]) -> None:
    name = params["interface"]
    await_link(name, f"so it does not lead to {params['peer']}")
    header = MAC_HEADER + EXPERIMENTAL_ETHERTYPE.to_bytes(2, "big")
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0) as sender:
        sender.bind((name, 0))
        for size in (SMALL_PAYLOAD, params["mtu"]) * COPIES:
            # A frame that the cable refuses shows as one that did not arrive.
            with contextlib.suppress(OSError):
                sender.send(header + params["nonce"].encode().ljust(max(size, SMALL_PAYLOAD), b"\0"))


def verify(params: Mapping[str, Any]) -> None:
    name, peer = params["interface"], params["peer"]

    def heard() -> list[list[str]]:
        return [line.split() for line in HEARD.read_text().splitlines()]

    arrived = wait_until(lambda: any(at == name and int(size) >= params["mtu"] for at, size in heard()), ARRIVAL_S)
    interfaces = sorted({at for at, __ in heard()})
    end_registered("cable")
    if arrived:
        return
    if name in interfaces:
        raise HostError(
            f"The cable from {peer} to {name} drops large frames. Give everything on it an MTU of {params['mtu']}."
        )
    if interfaces:
        raise HostError(
            f"{peer} does not lead to {name} but to {', '.join(interfaces)}. Correct test_interfaces, or the cable."
        )
    raise HostError(
        f"{peer} does not lead to {name} on the receiver: no test frame arrived. Check the cable, and test_interfaces."
    )


STEPS = {"listen": listen, "send": send, "verify": verify}


def main() -> None:
    module = AnsibleModule(
        {
            "step": {"type": "str", "choices": list(STEPS), "required": True},
            **{name: {"type": "str", "required": True} for name in ("interface", "nonce", "peer")},
            "mtu": {"type": "int", "default": 1500},
        }
    )
    try:
        refuse_unsafe(module.params["interface"])
        STEPS[module.params["step"]](module.params)
    except HostError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
