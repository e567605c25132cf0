"""The built-in rules: five that find the canaries, and a load that never alerts.

They keep to the syntax that Suricata 3.0 to 8 share, and to `any` addresses, so that neither the
alerts nor the work depend on home_net.
"""

from ..traffic.builtin_trace import CANARY
from ..traffic.dice import Dice

SEED = "suribench rules 1"
FIRST_CANARY_SID, FIRST_LOAD_SID = 9_000_001, 9_100_001

# Rules with a fixed string cost little, however many they are: one search serves them all.
_STRING_RULES = 200
# Rules without one run on every payload. Their number sets the rate at which a worker saturates.
# Regular expressions would do too, but cost three times as much in Suricata 6 as in 7.
_BYTE_TEST_RULES = 1400

# A stream can be inspected in overlapping pieces; the flowbit keeps that to one alert.
_ONCE = "flowbits:isnotset,suribench.canary; flowbits:set,suribench.canary;"
# For each service: the protocol, the server's port, and the options that look for a word.
_SEARCHES = {
    "HTTP": ("http", "any", 'flow:established,to_server; content:"{}"; http_uri;'),
    "DNS": ("dns", "any", 'flow:to_server; dns_query; content:"{}";'),
    "TLS": ("tls", "443", 'flow:established,to_server; content:"{}"; ' + _ONCE),
    "TCP": ("tcp", "9000", 'flow:established,to_server; content:"{}"; ' + _ONCE),
    "UDP": ("udp", "9001", 'content:"{}";'),
}


def generate() -> str:
    dice = Dice(SEED)
    services = list(_SEARCHES)
    canaries = [_search(service, "canary", CANARY) for service in services]
    load = [_search(services[n % len(services)], "string", dice.word(14)) for n in range(_STRING_RULES)]
    load += [_byte_test(dice) for __ in range(_BYTE_TEST_RULES)]
    numbered = [*enumerate(canaries, FIRST_CANARY_SID), *enumerate(load, FIRST_LOAD_SID)]
    return "".join(f"{rule} sid:{sid}; rev:1;)\n" for sid, rule in numbered)


def _search(service: str, purpose: str, word: str) -> str:
    protocol, port, options = _SEARCHES[service]
    return f'alert {protocol} any any -> any {port} (msg:"suribench {purpose} {service}"; {options.format(word)}'


def _byte_test(dice: Dice) -> str:
    """A rule that tests eight bytes, so that it never matches by chance."""
    test = f"8,=,{dice.between(2**56, 2**62)},{dice.between(0, 31)}"
    return f'alert ip any any -> any any (msg:"suribench byte test"; byte_test:{test};'
