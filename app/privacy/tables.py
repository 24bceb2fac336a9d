"""Secrets in Markdown tables, CSV and SQL inserts, where the label heads a column or begins a row."""

import re
from collections.abc import Iterator

import re2

from app.privacy.labels import Judge, judge_for
from app.privacy.literals import secret_at, value_at
from app.privacy.rules import CasedText, PrivacyRule, SecretSpan
from app.privacy.values import Literalness

_TABLE = re.compile(
    r"^(?P<header>[^\n|]*+\|[^\n]*+)\n[ \t|:]*+-[ \t|:-]*+\r?(?P<rows>(?:\n[^\n|]*+\|[^\n]*+)++)", re.MULTILINE
)
_ROW = re.compile(r"[^\n]+")
_CELL = re.compile(r"(?:^[ \t]*+\|)?[ \t]*+((?:[^|\\\n]|\\.)*+)\|?", re.MULTILINE)
_VALUE_HEADER = re.compile(r"value|default|example|prod|staging|dev", re.IGNORECASE)
_LONGEST_LABEL = 60

_COLUMN_WORD = r"(?:pass(?:word|wd|wort)?|pwd|secret|token|key)"
_CSV_HEADER = re2.compile(rf"""(?im)^(?:[\w "]*[,;\t])*[\w "]*{_COLUMN_WORD}"?(?:[,;\t][\w "]*)* *\r?$""".encode())
_CSV_FIELDS = {mark: re.compile(rf'(?:^|{mark}) *+("[^"\n]*+"|[^{mark}\r\n]*+)', re.MULTILINE) for mark in ",;\t"}
_NEXT_ROW = re.compile(r"\n([^\n]++)")
_INSERT = re.compile(r"insert\s++into\s[^()]{1,100}+\(([^()]{1,2000}+)\)\s*+values")
_SQL_VALUE = r"(?:'(?:[^'\n]|'')*+'|[^'(),]|\((?:'[^'\n]*+'|[^'()]|\([^()]*+\))*+\))++"
_SQL_ROW = re.compile(rf"[\s,]*+\(({_SQL_VALUE}(?:,{_SQL_VALUE})*+)\)")
_SQL_COLUMN = re.compile(_SQL_VALUE)
_SQL_STRING = re.compile(r"""\s*+(?:\w++\()?(?=[NE]?["'])""")  # also as the argument of a function that hashes it


def _secret_cells(text: CasedText) -> Iterator[SecretSpan]:
    for table in _TABLE.finditer(text.exact):
        headers = [_label(cell) for cell in _CELL.finditer(table["header"])]
        for row in _ROW.finditer(text.exact, *table.span("rows")):
            cells = list(_CELL.finditer(text.exact, *row.span()))
            for header, cell in zip(headers, cells, strict=False):
                judge = judge_for(_label(cells[0]) if _VALUE_HEADER.search(header) else header)
                value = value_at(text.exact, cell.start(1)) if judge else None
                if judge and value and value.end <= cell.end(1) and judge(value.text, Literalness.LOOSE):
                    yield SecretSpan(value.start, value.end, "credential")


def _label(cell: re.Match[str]) -> str:
    return cell[1].strip(" \t\r`*")[-_LONGEST_LABEL:]


def _secret_csv_fields(text: CasedText) -> Iterator[SecretSpan]:
    done = 0
    # One byte for each character keeps the offsets.
    for header in _CSV_HEADER.finditer(text.exact.encode("ascii", "replace")):
        line = text.exact[header.start() : header.end()]
        mark = max(_CSV_FIELDS, key=line.count)
        names = line.split(mark)
        is_header = len(names) > 1 and all(0 < len(name.split()) <= 3 for name in names)
        if not is_header or header.start() < done:
            continue
        judges = _judges(names)
        done = header.end()
        while row := _NEXT_ROW.match(text.exact, done):
            fields = list(_CSV_FIELDS[mark].finditer(text.exact, *row.span(1)))
            if len(fields) != len(judges):
                break
            done = row.end()
            for judge, field in zip(judges, fields, strict=True):
                value = field[1].strip('" ')
                if judge and judge(value, Literalness.LITERAL):
                    start = field.start(1) + field[1].index(value)
                    yield SecretSpan(start, start + len(value), "credential")


def _inserted_secrets(text: CasedText) -> Iterator[SecretSpan]:
    for insert in _INSERT.finditer(text.lower):
        judges = _judges(insert[1].split(","))
        done = insert.end()
        while any(judges) and (row := _SQL_ROW.match(text.exact, done)):
            done = row.end()
            for judge, field in zip(judges, _SQL_COLUMN.finditer(text.exact, *row.span(1)), strict=False):
                string = _SQL_STRING.match(text.exact, field.start())
                if judge and string:
                    yield from secret_at(text.exact, string.end(), judge, Literalness.LITERAL)


def _judges(columns: list[str]) -> list[Judge | None]:
    return [judge_for(column.strip(' \t\r\n"`[]')[-_LONGEST_LABEL:]) for column in columns]


RULES = [
    PrivacyRule(r"\|[ :]*--|--[ :]*\|", _secret_cells),
    PrivacyRule(rf'{_COLUMN_WORD}"?[,;\t\r\n]', _secret_csv_fields),
    PrivacyRule(r"insert\s+into", _inserted_secrets),
]
