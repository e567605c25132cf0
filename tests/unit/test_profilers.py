"""Reading perf's events: names, waits and the traffic window."""

import json
import os
from pathlib import Path

import pytest
from ansible_collections.suribench.lab.plugins.module_utils.errors import HostError
from ansible_collections.suribench.lab.plugins.module_utils.perf import programs, symbols
from ansible_collections.suribench.lab.plugins.module_utils.perf.events import RawFrame, read_events
from ansible_collections.suribench.lab.plugins.module_utils.perf.programs import locate
from ansible_collections.suribench.lab.plugins.module_utils.perf.waits import Waits
from ansible_collections.suribench.lab.plugins.module_utils.trial import profilers

LIBC = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libc.so" in line)
FUTEX, POLL, SLEEP, RESTART = 202, 7, 230, 219
CALLS = {FUTEX: "condition", POLL: "poll", SLEEP: "sleep", RESTART: "restart"}
TRACER = "ffffffff81447cad __traceiter_sys_enter+0x3d ([kernel.kallsyms])"


def line(time, text, thread=11):
    return f"       W#01-rx 0 {thread:7} {time:.9f}: {text}\n"


def enter(time, number, operation=0, value=0):
    return line(time, f"   1   raw_syscalls:sys_enter: NR {number} (55cb, {operation:x}, {value:x}, 0, 0, 0) {TRACER}")


def switch(time, way, thread=11):
    return line(time, f"PERF_RECORD_SWITCH {way:11}", thread)


def wait(start, end, *call):
    leave = line(end, f"   1    raw_syscalls:sys_exit: NR {call[0]} = 0 {TRACER}")
    return [enter(start, *call), switch(start, "OUT"), switch(end, "IN"), leave]


def sample(time, *frames, event="task-clock", period=2000):
    return [line(time, f"{period:10} {event}: "), *(f"\t{frame}\n" for frame in frames), "\n"]


class Recorded:
    def __init__(self, lines):
        self.lines = lines

    def events(self):
        return read_events(self.lines)

    def close(self):
        pass


@pytest.fixture
def summarize(tmp_path):
    """The summary of a traffic window from 100 to 110 s, for one thread that /proc showed in the given call."""

    def summarize(lines, found="running", kind="cpu"):
        task = tmp_path / "task/11"
        task.mkdir(parents=True)
        (task / "comm").write_text("W#01-rx 0\n")
        (task / "syscall").write_text(f"{found}\n")
        profiler = profilers.PROFILERS[kind](tmp_path)
        profiler.recording, profiler.began, profiler.ended = Recorded(lines), 100, 110
        profiler.hertz, profiler.waits = 499, Waits(CALLS)
        profiler.waits.look_at(tmp_path)
        profiler.finish()
        return json.loads((tmp_path / "perf-summary.json").read_text())

    return summarize


def test_a_threads_time_is_divided_by_what_it_waited_for_and_cut_to_the_traffic(summarize):
    lines = [
        *wait(90, 101, POLL),
        *wait(102, 102.5, FUTEX, 128, 2),
        *wait(103, 104, FUTEX, 393, 2),
        # Before 2.33, glibc waited for a condition with the mutex's operation.
        *wait(104, 105, FUTEX, 128, 0),
        switch(105, "OUT preempt"),
        switch(105.25, "IN"),
        # A page fault, outside any call.
        switch(106, "OUT"),
        switch(106.75, "IN"),
        *wait(108, 120, SLEEP),
    ]
    thread = summarize(lines)["threads"]["11"]
    waited = {"poll": 1, "mutex": 0.5, "condition": 2, "runnable": 0.25, "other": 0.75, "sleep": 2}
    assert thread["seconds"] == {**waited, "running": 3.5}
    assert thread["name"] == "W#01-rx 0"


def test_a_thread_that_never_wakes_keeps_the_wait_it_was_found_in(summarize):
    threads = summarize([], found="202 0x55cb 0x189 0x0 0x0 0x0 0xffffffff 0x7ffe 0x7f17")["threads"]
    assert threads["11"]["seconds"] == {"condition": 10}


def test_a_call_that_a_stop_interrupted_goes_on_as_the_same_wait(summarize):
    lines = [switch(100, "IN"), *wait(100, 110, RESTART)]
    assert summarize(lines, found="7 0x1 0x1 0x64 0x0 0x0 0x0 0x7ffe 0x7f17")["threads"]["11"]["seconds"] == {
        "poll": 10
    }


def test_a_thread_counts_from_its_birth_to_its_end(summarize):
    lines = [
        line(0, "PERF_RECORD_FORK(10:11):(10:10)"),
        line(102, "PERF_RECORD_FORK(10:12):(10:11)"),
        switch(103, "IN", thread=12),
        line(105, "PERF_RECORD_EXIT(10:12):(9:9)", thread=12),
    ]
    threads = summarize(lines)["threads"]
    assert (threads["11"]["seconds"], threads["12"]["seconds"]) == ({"running": 10}, {"runnable": 1, "running": 2})


def test_a_mutex_wait_goes_to_the_stack_that_asked(summarize):
    asking = sample(
        101, f"    7f174090bb31 pthread_mutex_lock+0x11 ({LIBC})", event="syscalls:sys_enter_futex", period=1
    )
    first, *rest = wait(101, 103, FUTEX, 128, 2)
    summary = summarize([first, *asking, *rest])
    assert summary["locks"] == [{"frames": [0], "seconds": 2, "waits": 1}]
    assert (summary["frames"], summary["stacks"]) == ([["libc.so.6", "pthread_mutex_lock"]], [])


@pytest.mark.parametrize(
    ("event", "clock"),
    [("task-clock", "software"), ("cpu_core/cycles,freq=499,call-graph=dwarf,stack-size=16384/", "cycles")],
)
def test_only_samples_of_the_traffic_count(summarize, event, clock):
    stack = (
        "ffffffffc0001000 [unknown] ([unknown])",
        "ffffffff81647a02 do_poll+0x9 ([kernel.kallsyms])",
        f"    7f17409105ae poll+0x1 ({LIBC})",
        "    55cb838c9a01 [unknown] (/opt/a (b)/suricata)",
        "ffffffffffffffff [unknown] ([unknown])",
    )
    summary = summarize([text for time in (99, 101, 102, 111) for text in sample(time, *stack, event=event)])
    assert summary["stacks"] == [{"thread": 11, "frames": [0, 1, 2, 3], "samples": 2, "period": 4000}]
    assert summary["frames"] == [["suricata", ""], ["libc.so.6", "poll"], ["kernel", "do_poll"], ["kernel", ""]]
    assert summary["clock"] == clock


def test_only_calls_of_the_traffic_count(summarize, monkeypatch):
    monkeypatch.setattr(profilers, "call_name", {POLL: "poll", RESTART: "restart_syscall"}.get)
    lines = [enter(100.5, RESTART), *(enter(time, POLL) for time in (99, 101, 109, 111))]
    assert summarize(lines, kind="syscalls")["calls"] == [["W#01-rx 0", "poll", 2]]


@pytest.mark.parametrize("kind", ["cpu", "syscalls"])
def test_lost_events_spoil_the_profile(summarize, kind):
    assert "lost events" in summarize([line(101, "PERF_RECORD_LOST lost 12")], kind=kind)["error"]


@pytest.mark.parametrize(
    ("symbol", "offset", "name"),
    [("poll", 1, "poll"), ("poll@@GLIBC_2.2.5", 1, "poll"), ("poll", 1 << 20, ""), ("poll@plt", 1, ""), ("x", 0, "")],
)
def test_an_address_beyond_a_functions_end_does_not_get_its_name(symbol, offset, name, monkeypatch, tmp_path):
    monkeypatch.setattr(symbols, "DEBUG_FILES", tmp_path)
    symbols.read_symbols.cache_clear()
    assert symbols.name_frame(RawFrame(symbol, offset, LIBC)) == ("libc.so.6", name)


def test_the_real_perf_is_found_behind_a_wrapper_and_must_work(tmp_path, monkeypatch):
    def put(path, content):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
        (tmp_path / path).chmod(0o755)
        return tmp_path / path

    put("usr/bin/perf", b"#!/bin/bash\n")
    with pytest.raises(HostError, match="needs the program perf"):
        locate("perf", tmp_path)
    versions = (os.uname().release, "5.15.0-1-generic", "5.4.0-1-generic")
    perfs = [put(f"usr/lib/linux-tools/{version}/perf", b"\x7fELF") for version in versions]
    broken = []
    monkeypatch.setattr(programs, "_probe", lambda perf: "unknown option" if perf in broken else "")
    for perf in perfs:
        assert locate("perf", tmp_path) == perf
        broken.append(perf)
        programs.working_perf.cache_clear()
    with pytest.raises(HostError, match=r"5\.10 or later.*unknown option"):
        locate("perf", tmp_path)
