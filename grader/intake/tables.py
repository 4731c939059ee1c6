"""CSV as spreadsheets save it: any encoding and separator, with title and empty rows.

Each cell's raw text is kept, which `csv` cannot do, so that a table can be written back with
some cells changed and every other byte as it was.
"""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader.model.errors import InputError
from grader.storage.text import encoding_of

_SEPARATORS = ",;\t"
_HEADER_WITHIN_ROWS = 30
_LARGEST_BYTES = 50 * 2**20
_LINE_END = re.compile(r"\r\n|\r|\n")


class Row(Struct):
    """`number` counts from 1, as in a spreadsheet. `row[column]` is a cell's trimmed text."""

    number: int
    raw: list[str]
    end: str

    def __getitem__(self, column: int) -> str:
        text = self.raw[column] if column < len(self.raw) else ""
        text = text.strip("\ufeff\u200b\x00").strip()
        if text.startswith('="'):  # The trick that keeps leading zeros in a spreadsheet.
            text = text[1:]
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        if len(text) > 2 and text.startswith('="') and text.endswith('"'):
            text = text[2:-1]
        return unicodedata.normalize("NFC", text.strip()).encode(errors="replace").decode()

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


class Table(Struct):
    """`rows` are those below the header that hold anything; `lines` are all that there are."""

    path: Path
    header: Row
    rows: list[Row]
    lines: list[Row]
    separator: str
    encoding: str

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles, in any case, spacing and punctuation."""
        found = [fold(cell) for cell in self.header.cells]
        return next((found.index(fold(title)) for title in titles if fold(title) in found), None)

    def error(self, row: Row, message: str, help: str) -> InputError:
        return InputError(f"{self.path}: row {row.number}: {message}\n  help: {help}")

    def put(self, row: Row, column: int, text: str) -> None:
        """Change a cell, quoted as its neighbours are."""
        filled = [cell for cell in row.raw if cell]
        was_quoted = row.raw[column : column + 1] == ['""'] or row[column] not in ("", *row.raw)
        quoted = was_quoted or all(cell.endswith('"') for cell in filled)
        if quoted or any(character in text for character in f'{self.separator}"\r\n'):
            text = '"{}"'.format(text.replace('"', '""'))
        row.raw += [""] * (column + 1 - len(row.raw))
        row.raw[column] = text

    def encode(self) -> bytes:
        text = "".join(self.separator.join(line.raw) + line.end for line in self.lines)
        return text.encode(self.encoding, _errors(self.encoding))


def fold(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def read_table(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> Table:
    """`is_header` is asked of the first rows' folded cells. `needs` says what it looks for."""
    text, encoding = _read_text(path)
    found = _find_header(text, is_header)
    if not found:
        raise InputError(f"{path}: no row is a header\n  help: the header needs {needs}")
    separator, number = found
    lines = list(_rows(text, separator))
    header, *below = lines[number - 1 :]
    table = Table(path, header, [r for r in below if any(r.cells)], lines, separator, encoding)
    _refuse_broken_rows(table)
    return table


def _read_text(path: Path) -> tuple[str, str]:
    """The text, and the encoding that writes it back as it was."""
    try:
        with path.open("rb") as stream:
            data = stream.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > _LARGEST_BYTES:
        limit = f"{_LARGEST_BYTES // 2**20} MB"
        help = "keep only the rows and columns of this class"
        raise InputError(
            f"{path}: this is larger than {limit}, the most that I read\n  help: {help}"
        )
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is not a CSV file\n  help: save the sheet as CSV")
    # These codecs leave a byte order mark in the text, so that it is written back.
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    try:
        return data.decode(encoding, _errors(encoding)), encoding
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not text\n  help: save the sheet as CSV") from None


def _find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[str, int] | None:
    """The separator that gives the widest header, and that header's row number."""
    headers: dict[str, Row] = {}
    for separator in _SEPARATORS:
        for row in islice(_rows(text, separator), _HEADER_WITHIN_ROWS):
            if is_header([fold(cell) for cell in row.cells]):
                headers[separator] = row
                break
    if not headers:
        return None

    def widest_then_earliest(separator: str) -> tuple[int, int]:
        header = headers[separator]
        return len([cell for cell in header.cells if cell]), -header.number

    best = max(headers, key=widest_then_earliest)
    return best, headers[best].number


def _refuse_broken_rows(table: Table) -> None:
    for row in table.rows:
        if any(cell.startswith('"') and cell.count('"') % 2 for cell in row.raw):
            raise table.error(row, "a quotation mark is never closed", "close it, or remove it")
        if any(row.cells[len(table.header.raw) :]):
            help = f"put quotation marks around a cell that holds {table.separator!r}"
            raise table.error(row, "there are more cells here than in the header", help)


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding in ("utf-8", "cp1252") else "strict"


def _rows(text: str, separator: str) -> Iterator[Row]:
    cell = re.compile(rf'(?:\ufeff? *"[^"]*(?:""[^"]*)*")?[^{separator}\r\n]*')
    position = number = 0
    while position < len(text):
        raw = []
        while match := cell.match(text, position):
            raw.append(match[0])
            position = match.end()
            if not text.startswith(separator, position):
                break
            position += 1
        end = _LINE_END.match(text, position)
        number += 1
        yield Row(number, raw, end[0] if end else "")
        position = end.end() if end else len(text)
