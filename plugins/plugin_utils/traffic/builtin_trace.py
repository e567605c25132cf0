"""The built-in trace: many short flows, a few long ones, and canaries for the built-in rules to find."""

import itertools
import struct
from collections.abc import Callable
from typing import NamedTuple

from ...module_utils.frames import TCP, UDP
from .capture import Record
from .conversation import CLIENT, SERVER, Endpoint, Turn, tcp_frames, udp_frames
from .dice import Dice
from .normalise import ETHERNET

SEED = "suribench trace 1"
PACKETS = 20_000
MICROSECONDS_APART = 200
CANARY = "suribench-canary"
CANARIES_PER_SERVICE = 8

_CLIENTS, _SERVERS = 61, 43
_TIMELINE = 10**9


def _http(dice: Dice, word: str, size: int) -> list[Turn]:
    bulk = size > 100_000
    request = (
        f"GET /{dice.word(6)}/{word} HTTP/1.1\r\nHost: www.{dice.word(8)}.test\r\n"
        "User-Agent: Mozilla/5.0 (X11; Linux x86_64)\r\nAccept: */*\r\nAccept-Language: en\r\n"
        f"Cookie: id={dice.word(dice.between(16, 200))}\r\n\r\n"
    )
    response = (
        f"HTTP/1.1 200 OK\r\nServer: httpd\r\nContent-Type: {'application/octet-stream' if bulk else 'text/plain'}\r\n"
        f"Content-Length: {size}\r\n\r\n"
    )
    return [(CLIENT, request.encode()), (SERVER, response.encode() + (dice.noise(size) if bulk else dice.prose(size)))]


def _sized(width: int, data: bytes) -> bytes:
    return len(data).to_bytes(width) + data


def _tls(dice: Dice, word: str, size: int) -> list[Turn]:
    """A resumed TLS 1.2 session, which needs no certificate and which every Suricata parses."""

    def record(kind: int, data: bytes) -> bytes:
        return bytes([kind, 3, 3]) + _sized(2, data)

    def hello(kind: int, choices: bytes, extensions: bytes) -> bytes:
        body = b"\3\3" + dice.noise(32) + _sized(1, session) + choices + _sized(2, extensions + b"\xff\1\0\1\0")
        return record(22, bytes([kind]) + _sized(3, body))

    def finished() -> bytes:
        return record(20, b"\1") + record(22, bytes(8) + dice.noise(32))

    session = dice.noise(32)
    server_name = b"\0\0" + _sized(2, _sized(2, b"\0" + _sized(2, f"{word}.test".encode())))
    answer = b"".join(record(23, dice.noise(min(size - start, 16384) + 24)) for start in range(0, size, 16384))
    return [
        (CLIENT, hello(1, _sized(2, b"\xc0\x2f\xc0\x30\xc0\x2b\xc0\x2c") + b"\1\0", server_name)),
        (SERVER, hello(2, b"\xc0\x2f\0", b"") + finished()),
        (CLIENT, finished() + record(23, dice.noise(dice.between(200, 600)))),
        (SERVER, answer),
    ]


def _dns(dice: Dice, word: str, size: int) -> list[Turn]:
    question = _sized(1, word.encode()) + b"\4test\0\0\1\0\1"
    answers = [struct.pack("!HHHIH4B", 0xC00C, 1, 1, 300, 4, 198, 19, 0, 1 + host) for host in range(1 + size % 4)]
    number = dice.between(1, 0xFFFF)
    return [
        (CLIENT, struct.pack("!6H", number, 0x0100, 1, 0, 0, 0) + question),
        (SERVER, struct.pack("!6H", number, 0x8180, 1, len(answers), 0, 0) + question + b"".join(answers)),
    ]


def _plain_tcp(dice: Dice, word: str, size: int) -> list[Turn]:
    return [(CLIENT, f"fetch {word}\n".encode()), (SERVER, b"ready\n" + dice.noise(size))]


def _plain_udp(dice: Dice, word: str, size: int) -> list[Turn]:
    """A request, and a stream of datagrams the size of a voice call's."""
    return [(CLIENT, f"play {word}\n".encode()), *((SERVER, b"data" + dice.noise(168)) for __ in range(size // 1000))]


class _Service(NamedTuple):
    speak: Callable[[Dice, str, int], list[Turn]]
    protocol: int
    port: int
    short_flows: int
    long_flows: tuple[int, ...] = ()  # their sizes


_DNS = _Service(_dns, UDP, 53, 250)
_SERVICES = (
    _Service(_http, TCP, 80, 220, (5_500_000, 3_000_000)),
    _Service(_tls, TCP, 443, 165),
    _Service(_plain_tcp, TCP, 9000, 40, (4_500_000,)),
    _Service(_plain_udp, UDP, 9001, 40, (200_000,)),
    _DNS,
)
# The ranges of an answer's size: most are small.
_SIZES = [(200, 1400)] * 5 + [(1400, 6000)] * 3 + [(6000, 24000)]


def generate() -> tuple[list[Record], list[list[int]]]:
    """Return the packets, and for each canary how many are sent when its flow begins and ends."""
    dice = Dice(SEED)
    ports = itertools.count(32768, 7)
    timeline: list[tuple[int, int, bytes]] = []
    canary_flows = []

    def add(service: _Service, word: str, size: int, start: int | None) -> int:
        """Put a flow on the timeline, along all of it if it has no start. Return its client port."""
        client = Endpoint(bytes([198, 18, 0, dice.between(1, _CLIENTS)]), next(ports))
        server = Endpoint(bytes([198, 19, 0, dice.between(1, _SERVERS)]), service.port)
        build = tcp_frames if service.protocol == TCP else udp_frames
        flow = build((client, server), service.speak(dice, word, size), dice)
        step = _TIMELINE // (len(flow) if start is None else 4000)
        timeline.extend(((start or 0) + number * step, client.port, frame) for number, frame in enumerate(flow))
        return client.port

    for service in _SERVICES:
        for size in service.long_flows:
            add(service, dice.word(12), size, None)
        canaries = {
            (2 * n + 1) * service.short_flows // (2 * CANARIES_PER_SERVICE) for n in range(CANARIES_PER_SERVICE)
        }
        slot = _TIMELINE * 99 // 100 // service.short_flows
        for number in range(service.short_flows):
            word = CANARY if number in canaries else dice.word(dice.between(5, 16))
            flow = add(service, word, dice.between(*dice.pick(_SIZES)), number * slot + dice.between(0, slot))
            if number in canaries:
                canary_flows.append(flow)
    # Fill up to a round packet count with two-packet look-ups, and if need be one unanswered request.
    while missing := max(0, PACKETS - len(timeline)):
        add(_DNS if missing > 1 else _SERVICES[3], dice.word(9), 0, dice.between(0, _TIMELINE * 99 // 100))

    timeline.sort()
    spans: dict[int, list[int]] = {}
    for sent, (__, flow, _frame) in enumerate(timeline, 1):
        spans.setdefault(flow, [sent, sent])[1] = sent
    records: list[Record] = [
        (number * MICROSECONDS_APART, ETHERNET, len(frame), frame) for number, (__, __, frame) in enumerate(timeline)
    ]
    return records, sorted(spans[flow] for flow in canary_flows)
