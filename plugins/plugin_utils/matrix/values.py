"""Factor values as people type them. Each parser returns the one spelling that labels a cell, or raises ValueError."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from ...module_utils.cpu_lists import format_cpu_list, parse_cpu_list

Value = str | int | float | None
Factors = dict[str, Any]
Parser = Callable[[str], Value]

MULTIPLES = {"": 1, "k": 10**3, "m": 10**6}
PPS = {prefix + unit: scale for prefix, scale in MULTIPLES.items() for unit in ("", "pps")}
MBPS = {"": 1, "k": 1000} | {
    prefix + unit: scale for prefix, scale in {"m": 1, "g": 1000}.items() for unit in ("", "bps", "bit", "bit/s", "b/s")
}
SECONDS: dict[str, int | Decimal] = {"": 1, "ms": Decimal("0.001"), "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
TIMES = {"": 1, "x": 1}

QUANTITY = re.compile(r"(?P<number>(?:\d+(?:\.\d*)?|\.\d+)(?:e\+?\d{1,2})?)\s*(?P<unit>[a-z/]*)")
THOUSANDS = re.compile(r"[1-9]\d{0,2}([,_'\u00a0\u202f]\d{3})+(?![\d,])")
SIZE = re.compile(r"(?P<number>\d{1,9}(?:\.\d+)?)\s*(?P<prefix>[kmg])(?P<bytes>i?b)?", re.IGNORECASE)
# Suricata reads these settings with a unit, and all others as plain numbers.
SIZE_KEYS = re.compile(
    r"(memcap|depth|(?<!recursion-)limit|inspect-size|inspect-window|chunk-size|stack-size|max-msg-length)$"
)
# In these settings, m could be minutes or millions, so a unit stays as typed and is refused.
TIME_KEYS = re.compile(r"timeout|interval")
BYTE_KEYS = re.compile(r"(block-size|buffer-size|packet-size)$")


def quantity(units: Mapping[str, int | Decimal], example: str, whole: bool = False, most: float = 1e9) -> Parser:
    def parse(text: str) -> int | float:
        plain = THOUSANDS.sub(lambda digits: re.sub(r"\D", "", digits[0]), text.lower())
        match = QUANTITY.fullmatch(plain)
        if not match or match["unit"] not in units:
            raise ValueError(f"write a positive number, such as {example}; several go in brackets, as in [1, 2]")
        if re.search(r"B(/s|ps)$", text):
            raise ValueError("a capital B means bytes, and rates are in bits")
        if re.fullmatch(r"0\d\d", plain):
            raise ValueError("inside brackets a comma separates values, so write 20000 or 20k for 20,000")
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", plain):
            raise ValueError(f"this could be {plain.replace('.', '')} or {float(plain):g}; write the one you mean")
        number = Decimal(match["number"]) * units[match["unit"]]
        if number == 0 or (whole and number != int(number)):
            raise ValueError(f"write a {'whole ' if whole else ''}number above 0, such as {example}")
        if number > most:
            raise ValueError(f"that is above {most:,.0f}; several values go in brackets, as in [100, 200]")
        return int(number) if number == int(number) else float(number)

    return parse


count = quantity({"": 1, "k": 1000}, "2", whole=True, most=100_000)


def choice(*choices: str) -> Parser:
    def parse(text: str) -> str:
        name = text.lower().replace("-", "_")
        if name not in choices:
            raise ValueError(f"this release knows {', '.join(choices)}")
        return name

    return parse


def optional(parse: Parser) -> Parser:
    """Extend a parser to the value that leaves the factor as the host has it."""
    return lambda text: None if text.lower() in ("none", "default", "null", "~") else parse(text)


def memory(text: str) -> str:
    size = SIZE.fullmatch(text)
    mib = Decimal(size["number"]) * Decimal(1024) ** ("kmg".index(size["prefix"].lower()) - 1) if size else 0
    if mib < 1 or mib != int(mib):
        raise ValueError("write whole megabytes with a unit, such as 512m or 2g, or none for no limit")
    return f"{int(mib) // 1024}g" if mib % 1024 == 0 else f"{int(mib)}m"


def cpu_list(text: str) -> str:
    spans = re.sub(r"\s*([,-])\s*", r"\1", text.replace("\u2013", "-")).replace(" ", ",").split(",")
    if not all(re.fullmatch(r"\d{1,4}(-\d{1,4})?", span) and parse_cpu_list(span) for span in spans):
        raise ValueError('write the numbers of the CPUs, such as 0-3 or "0,2", or none for all')
    return format_cpu_list(parse_cpu_list(",".join(spans)))


def swappiness(text: str) -> int:
    if not re.fullmatch(r"\d{1,3}", text) or int(text) > 200:
        raise ValueError("write a whole number from 0 to 200, or default")
    return int(text)


def keyword_or_path(*keywords: str) -> Parser:
    return lambda text: text.lower() if text.lower() in keywords else posixpath.normpath(text)


def networks(text: str) -> str:
    """A list of networks in Suricata's notation, without brackets or spaces."""
    parts = re.split(r"[,\s]+", text.strip("[], "))
    if [part.lower() for part in parts] == ["any"]:
        return "any"
    try:
        parsed = [("!" * part.startswith("!"), ipaddress.ip_network(part.removeprefix("!"), False)) for part in parts]
    except ValueError:
        raise ValueError('write networks such as "10.0.0.0/8,192.168.0.0/16", or any') from None
    return ",".join(f"{negation}{network}" for negation, network in parsed)


def setting(key: str, text: str) -> Value:
    """A suricata.yaml value, spelt so that Suricata takes it as it was meant."""
    if text.lower() in ("yes", "true", "on"):
        return "yes"
    if text.lower() in ("no", "false", "off"):
        return "no"
    if THOUSANDS.fullmatch(text) and "port" not in key.lower():
        text = re.sub(r"\D", "", text)
    # A longer number stays text, since a trial's record holds 64 bits.
    if re.fullmatch(r"0|[1-9]\d{0,17}", text):
        return int(text)
    size = SIZE.fullmatch(text)
    if not size or TIME_KEYS.search(key):
        return text
    prefix = size["prefix"].lower()
    if SIZE_KEYS.search(key) or (size["bytes"] and not BYTE_KEYS.search(key)):
        return f"{size['number']}{prefix}b"
    return int(Decimal(size["number"]) * (1024 if BYTE_KEYS.search(key) else 1000) ** ("kmg".index(prefix) + 1))
