"""Secrets in Markdown tables, where the label heads a column or begins a row."""

import re
from collections.abc import Iterator

from app.privacy.labels import judge_for
from app.privacy.literals import value_at
from app.privacy.rules import Rule, Span, Text
from app.privacy.values import Writing

_TABLE = re.compile(
    r"^(?P<header>[^\n|]*+\|[^\n]*+)\n[ \t|:]*+-[ \t|:-]*+\r?(?P<rows>(?:\n[^\n|]*+\|[^\n]*+)++)", re.MULTILINE
)
_ROW = re.compile(r"[^\n]+")
_CELL = re.compile(r"(?:^[ \t]*+\|)?[ \t]*+((?:[^|\\\n]|\\.)*+)\|?", re.MULTILINE)
_VALUE_HEADER = re.compile(r"value|default|example|prod|staging|dev", re.IGNORECASE)
_LONGEST_LABEL = 60


def _secret_cells(text: Text) -> Iterator[Span]:
    for table in _TABLE.finditer(text.exact):
        headers = [_label(cell) for cell in _CELL.finditer(table["header"])]
        for row in _ROW.finditer(text.exact, *table.span("rows")):
            cells = list(_CELL.finditer(text.exact, *row.span()))
            for header, cell in zip(headers, cells, strict=False):
                judge = judge_for(_label(cells[0]) if _VALUE_HEADER.search(header) else header)
                value = value_at(text.exact, cell.start(1)) if judge else None
                if judge and value and value.end <= cell.end(1) and judge(value.text, Writing.LOOSE):
                    yield Span(value.start, value.end, "credential")


def _label(cell: re.Match[str]) -> str:
    return cell[1].strip(" \t\r`*")[-_LONGEST_LABEL:]


RULES = [Rule(r"\|[ :]*--|--[ :]*\|", _secret_cells)]
