"""The `suribench` command."""

from __future__ import annotations

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from math import isfinite
from pathlib import Path

from . import __version__
from .record import InputError

BAD_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return int(options.run(options))
    except InputError as error:
        print(f"suribench: {error}", file=sys.stderr)
    except Exception:  # Python would exit with 1, which CI would read as a regression
        traceback.print_exc()
    return BAD_INPUT


# The commands import their code themselves, so that --help does not wait for pandas.
def _summarize(options: argparse.Namespace) -> int:
    from .output import summarize

    _show(summarize(options.dir, options.out, dict(options.baseline)))
    return 0


def _compare(options: argparse.Namespace) -> int:
    from .comparison import compare, comparison_text

    comparison = compare(options.baseline, options.candidate, options.min_effect, options.min_loss)
    _show(comparison_text(comparison, options.markdown))
    return comparison.outcome


def _show(text: str) -> None:
    """A reader that leaves early, as `head` does, changes no exit code."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # Python flushes once more at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="suribench", description="Tables and reports from Suricata benchmark logs.")
    parser.add_argument("--version", action="version", version=f"suribench {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    summarize = commands.add_parser("summarize", help="write trials.csv, summary.csv and report.html")
    summarize.set_defaults(run=_summarize)
    summarize.add_argument("dir", type=Path, metavar="DIR", help="a sweep's results, or folders of Suricata logs")
    summarize.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: DIR)")
    summarize.add_argument(
        "--baseline",
        type=_factor,
        action="append",
        default=[],
        metavar="FACTOR=VALUE",
        help="the cell that overhead and speed-up refer to; may be repeated (default: the first cell)",
    )

    compare = commands.add_parser(
        "compare",
        help="test a candidate's results against a baseline's",
        epilog="Exit code: 0 no regression, 1 regression, 2 bad input, 3 too few trials to tell.",
    )
    compare.set_defaults(run=_compare)
    compare.add_argument("baseline", type=Path, metavar="BASELINE", help="the results to compare the candidate with")
    compare.add_argument("candidate", type=Path, metavar="CANDIDATE", help="the results to judge")
    compare.add_argument("--markdown", action="store_true", help="print Markdown")
    compare.add_argument(
        "--min-effect",
        type=_percentage,
        default=5,
        metavar="PERCENT",
        help="the smallest relative change that matters (default: 5)",
    )
    compare.add_argument(
        "--min-loss",
        type=_percentage,
        default=0.1,
        metavar="POINTS",
        help="the smallest rise in loss that matters, in percentage points (default: 0.1)",
    )
    return parser


def _factor(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} names no factor; write it like setup=bare")
    return name.strip(), value.strip()


def _percentage(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = -1
    if value < 0 or not isfinite(value):
        raise argparse.ArgumentTypeError(f"{text!r} is no percentage; write it like 5 or 0.5")
    return value
