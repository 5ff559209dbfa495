"""CSV files and workbooks, and rows of any origin, as Markdown tables."""

import csv
import io
import itertools
import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from kernovad.readers import text
from kernovad.readers.values import File, Reading, Unreadable

# A comma comes last: in a tie, it is a decimal comma.
_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 200


def to_markdown(rows: Iterable[Sequence[str]]) -> str:
    """Empty rows and columns are left out. The header is the first row that reaches the right half.

    What stands above it, such as a title or the date of an export, becomes paragraphs.
    """
    cleaned = ([" ".join(cell.split()) for cell in row] for row in rows)
    filled = [row for row in cleaned if any(row)]
    columns = sorted({place for row in filled for place, cell in enumerate(row) if cell})
    table = [[row[place] if place < len(row) else "" for place in columns] for row in filled]
    start = next((number for number, row in enumerate(table) if any(row[(len(row) + 1) // 2 :])), 0)
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table[start:]]
    if lines:
        lines.insert(1, "|" + " --- |" * len(columns))
    return "\n\n".join([*(" ".join(filter(None, row)) for row in table[:start]), "\n".join(lines)])


def read_csv(file: File) -> Reading:
    csv.field_size_limit(sys.maxsize)
    content = text.with_newlines(text.decode(file.data, file.charset)).lstrip("\n")
    first, _, rest = content.partition("\n")
    declared = first.strip('"').removeprefix("sep=")
    if len(declared) == 1 and "sep=" in first:
        delimiter, content = declared, rest
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _consistency(content, each))
    rows = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return Reading("csv", [to_markdown(rows)])
    except csv.Error:
        plain = csv.reader(io.StringIO(content), delimiter=delimiter, quoting=csv.QUOTE_NONE)
        warning = (
            f"Its quotes do not pair up by line {rows.line_num}, so all are read as ordinary characters."
        )
        return Reading("csv", [to_markdown(plain)], [warning])


def _consistency(content: str, delimiter: str) -> int:
    """How many of the first rows have one same number of columns. `csv.Sniffer` fails on a title above the header."""
    rows = csv.reader(itertools.islice(io.StringIO(content), _SAMPLE_LINES), delimiter=delimiter)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def read_workbook(data: bytes) -> Reading:
    import python_calamine

    try:
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except python_calamine.PasswordError:
        raise Unreadable("is encrypted. Save a copy with no password.") from None
    sections, warnings = [], []
    for sheet in workbook.sheets_metadata:
        if sheet.visible != python_calamine.SheetVisibleEnum.Visible:
            warnings.append(f"The hidden sheet `{sheet.name}` is left out.")
        elif sheet.typ == python_calamine.SheetTypeEnum.WorkSheet:
            rows = workbook.get_sheet_by_name(sheet.name).to_python()
            if table := to_markdown([_cell_text(value) for value in row] for row in rows):
                sections.append(f"## {sheet.name}\n\n{table}")
    return Reading("xlsx", ["\n\n".join(sections)], warnings)


def _cell_text(value: object) -> str:
    """Excel shows 15 digits, which hides the noise of binary fractions."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    return str(value)
