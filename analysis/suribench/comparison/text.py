"""A comparison as plain text or as Markdown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from math import isnan

import pandas as pd

from ..cells.effects import MORE_IS_BETTER, change_text
from ..stopping import ENOUGH_TRIALS
from ..text import aligned, counted, listed, number, printable
from .incidents import HEAVY_LOSS
from .outcome import Comparison, Outcome

WORST_FIRST = ["regression", "crashed", "too few trials", "better", "more alerts", "within noise", "same"]
LONGEST_FACT = 200
MOST_SIGNATURES = 50
SIGNATURE_CHANGES = ("removed", "changed", "added")
MARKUP = re.compile(r"([\\`*_\[\]<>|&~$@#!:])")


def comparison_text(comparison: Comparison, markdown: bool = False) -> str:
    table, text = (_markdown_table, _escaped) if markdown else (_plain_table, printable)
    headline = _headline(comparison)
    blocks = [f"**{headline}**" if markdown else headline, table(_result_rows(comparison), (0, 1, 7))]
    if len(signatures := comparison.signatures):
        kinds = signatures.drop_duplicates(["sid", "change"])["change"].value_counts()
        blocks.append(f"Signatures: {', '.join(f'{kinds.get(kind, 0)} {kind}' for kind in SIGNATURE_CHANGES)}.")
        blocks.append(table(_signature_rows(comparison), (0, 1, 2, 5, 6)))
        if len(signatures) > MOST_SIGNATURES:
            blocks.append(f"The Python API has the other {counted(len(signatures) - MOST_SIGNATURES, 'row')}.")
    blocks += [text(f"Note: {note}") for note in comparison.notes]
    if comparison.new_cells:
        blocks.append(text(f"Only in the candidate, and not judged: {listed(comparison.new_cells, 10)}."))
    facts = [[_shortened(value) for value in row] for row in comparison.differences.to_numpy().tolist()]
    if not facts:
        blocks.append("No recorded fact differs between the two provenances.")
    elif markdown:
        blocks += ["What differs in the provenance:", table([["fact", "baseline", "candidate"], *facts], range(3))]
    else:
        lines = [text(f"  {fact}: {old or '(none)'} -> {new or '(none)'}") for fact, old, new in facts]
        blocks.append("\n".join(["What differs in the provenance:", *lines]))
    return "\n\n".join(blocks)


def _headline(comparison: Comparison) -> str:
    table = comparison.table
    cells = counted(table["cell"].nunique(), "cell")
    if comparison.outcome is Outcome.PASSED:
        noisy = table[table["verdict"] == "within noise"]
        worse = ((noisy["candidate"] > noisy["baseline"]) != noisy["measure"].isin(MORE_IS_BETTER)).sum()
        doubt = f" Worse, but within the noise: {counted(worse, 'median')}. More repetitions would tell."
        return f"No regression in {cells}.{doubt if worse else ''}"
    if comparison.outcome is Outcome.REGRESSION:
        return f"Regression in {table.loc[table['verdict'] == 'regression', 'cell'].nunique()} of {cells}."
    doubtful = table[table["verdict"] == "too few trials"]
    sentences = []
    if crashed := table.loc[table["verdict"] == "crashed", "cell"].nunique():
        sentences.append(f"No pass: Suricata crashed in {crashed} of the candidate's {cells}; see its trials.csv.")
    if lossy := doubtful.loc[doubtful["measure"] == HEAVY_LOSS, "cell"].nunique():
        sentences.append(f"No pass: in {lossy} of {cells}, some of the candidate's trials lost far more than usual.")
    return " ".join([*sentences, *(_doubts(table, doubtful, cells) if len(doubtful) else [])])


def _doubts(table: pd.DataFrame, doubtful: pd.DataFrame, cells: str) -> list[str]:
    if "zero_loss_pps" in set(table["measure"]):
        return [
            f"The bounds cannot tell in {doubtful['cell'].nunique()} of {cells}.",
            "Let both searches finish, with at least 3 repetitions and a range that holds both rates.",
        ]
    absent = doubtful[(doubtful["baseline_trials"] == 0) | (doubtful["candidate_trials"] == 0)]
    sentences = [f"Too few trials to tell in {doubtful['cell'].nunique()} of {cells}."]
    if len(absent):
        sentences.append(
            f"One run has no valid trial in {counted(absent['cell'].nunique(), 'cell')}: "
            "see whether it ran, and the reasons in its trials.csv."
        )
    if len(absent) < len(doubtful):
        sentences.append(
            f"Add repetitions: a pass needs {ENOUGH_TRIALS} valid trials in each run."
            if doubtful[["baseline_trials", "candidate_trials"]].min(axis=None) < ENOUGH_TRIALS
            else "Add repetitions to settle what looks like a change."
        )
    return sentences


def _result_rows(comparison: Comparison) -> list[list[str]]:
    rows = [["cell", "measure", "baseline", "candidate", "change", "trials", "p", "verdict"]]
    for row in sorted(comparison.table.to_dict("records"), key=lambda row: WORST_FIRST.index(row["verdict"])):
        before, after = row["baseline"], row["candidate"]
        change = "" if isnan(before) or isnan(after) else change_text(row["measure"], before, after)
        trials = f"{row['baseline_trials']}, {row['candidate_trials']}"
        p = "" if row["verdict"] == "same" or isnan(row["p"]) else f"{row['p']:.2g}"
        rows.append([row["cell"], row["measure"], number(before), number(after), change, trials, p, row["verdict"]])
    return rows


def _signature_rows(comparison: Comparison) -> list[list[str]]:
    rows = sorted(comparison.signatures.to_dict("records"), key=lambda row: SIGNATURE_CHANGES.index(row["change"]))
    return [["cell", "sid", "change", "baseline", "candidate", "message", "note"]] + [
        [row["cell"], row["sid"], row["change"], number(row["baseline"]), number(row["candidate"])]
        + [_shortened(row[name]) for name in ("message", "note")]
        for row in rows[:MOST_SIGNATURES]
    ]


def _shortened(value: str) -> str:
    return value if len(value) <= LONGEST_FACT else textwrap.wrap(value, LONGEST_FACT)[0] + " ..."


def _plain_table(rows: Sequence[Sequence[str]], left: Iterable[int]) -> str:
    return "\n".join(aligned(rows, left))


def _markdown_table(rows: Sequence[Sequence[str]], left: Iterable[int]) -> str:
    flush_left = set(left)
    header, *body = [[_escaped(cell) for cell in row] for row in rows]
    rule = ["---" if column in flush_left else "--:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def _escaped(text: str) -> str:
    # An underscore inside a word is no markup.
    return re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", MARKUP.sub(r"\\\1", printable(text)))
