"""A table as a CSV file that is safe to open in a spreadsheet."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from ..text import value_text

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    texts = table.astype(object).where(table.notna(), None).map(_csv_text)
    texts.rename(columns=_csv_text).to_csv(path, index=False, encoding="utf-8")


def _csv_text(value: object) -> str:
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.12g}" if abs(value) >= 1000 else f"{value:.7g}"
    # A spreadsheet would run such text as a formula; the apostrophe marks it as text.
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return f"'{value}"
    return value_text(value)
