"""What Suricata 3.0 to 8 prints on its console, in suricata.log, or for --build-info."""

from __future__ import annotations

import re
from pathlib import Path

from ..record import EngineReport
from .files import read_text

BANNER = "This is Suricata version "
# Without what follows it, 7.0.1 may be the start of 7.0.10.
VERSION = re.compile(r" *(\S{1,99})\s")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
PROBLEM = re.compile(
    r"<(?:Warning|Error)>(?: \(\w+\))? -+ (?:\[ERRCODE: [^\]\[\n]*\] - )?(.*)"  # up to 6
    r"|(?:^|\] |:\d\d(?:\.\d+)? )(?:Warning|Error|W|E): (?:[\w-]+: )?(.*)"
    r"|^(libbpf: .*)",
    re.MULTILINE,
)
RULE_COUNTS = re.compile(r"\b(\d{1,9}) rules successfully loaded, (\d{1,9}) rules failed")
REJECTED = re.compile(r'(?>.*?error parsing signature ")(?>(.*)" from file ).* at line (\d+)')
SID = re.compile(r"[;(]\s*sid\s*:\s*(\d+)")
PROFILING = re.compile(r"Profiling enabled: +(yes|no)")
PROFILING_AT_WORK = re.compile(r"keyword profiling counters|dumping keyword profiling data")
FILTER_FAILED = re.compile(
    r"(?:unable to|failed to|error when) (?:load|set)\w* (?:up )?(?:XDP|eBPF)|(?:XDP|eBPF) support is not built",
    re.IGNORECASE,
)


def read_console(path: Path | str) -> EngineReport:
    return parse_console(read_text(Path(path)))


def parse_console(text: str) -> EngineReport:
    """Describe the last run in the text."""
    __, banner, run = COLOUR.sub("", text).rpartition(BANNER)
    engine = EngineReport(version=version[1] if banner and (version := VERSION.match(run)) else None)
    if counts := RULE_COUNTS.findall(run):
        engine.rules_loaded, engine.rules_rejected = map(int, counts[-1])
    if stated := PROFILING.search(text):
        engine.profiling = stated[1] == "yes"
    elif PROFILING_AT_WORK.search(run):
        engine.profiling = True
    _sort_problems(engine, ["".join(groups).strip() for groups in PROBLEM.findall(run)])
    if any(FILTER_FAILED.search(warning) for warning in engine.warnings):
        engine.filter_loaded = False
    elif "Successfully loaded eBPF file" in run:
        engine.filter_loaded = True
    return engine


def _sort_problems(engine: EngineReport, messages: list[str]) -> None:
    """Suricata gives the reason for rejecting a rule in the message before the rule itself."""
    warnings: list[str] = []
    reason_is_pending = False
    for message in messages:
        if rejected := REJECTED.match(message):
            sid = SID.search(rejected[1])
            reason = warnings.pop() if reason_is_pending else "no reason given"
            engine.rejected_rules.append(f"sid {sid[1]}: {reason}" if sid else f"line {rejected[2]}: {reason}")
        else:
            warnings.append(message)
        reason_is_pending = not rejected
    engine.warnings = list(dict.fromkeys(warnings))
