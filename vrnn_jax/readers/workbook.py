"""Reads the rows of an xlsx workbook as strings."""

import datetime
import logging
import re
import shutil
import warnings
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any

from vrnn_jax.errors import InputError
from vrnn_jax.readers.delimited import IsHeader, Record

log = logging.getLogger(__name__)


def _as_shown(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.date().isoformat() if value.time() == datetime.time() else value.isoformat(" ")
    if isinstance(value, int | float):
        zeros = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
        return f"{value:.15g}".zfill(zeros)
    return "" if value is None else unescape(str(value))


def read_workbook(
    stream: IO[bytes], sheet_name: str | None, is_header: IsHeader
) -> Iterator[Record]:
    """The named sheet; else the first that has a usual header; else the first that has anything."""
    import openpyxl

    def cells(sheet: Any, limit: int | None = None) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # Some writers record a wrong size.
        return ([_as_shown(cell) for cell in row] for row in sheet.iter_rows(max_row=limit))

    with TemporaryFile() as copy:  # A zip file needs seeking, which a pipe can't do.
        shutil.copyfileobj(stream, copy)
        try:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(copy, read_only=True, data_only=True)
            sheets = [
                s
                for s in book.worksheets
                if s.title == sheet_name or (not sheet_name and s.sheet_state == "visible")
            ]
            if not sheets:
                raise InputError(
                    f"there is no sheet {sheet_name!r}; choose from {', '.join(book.sheetnames)}"
                )
            filled = [sheet for sheet in sheets if any(map(any, cells(sheet, 100)))] or sheets
            chosen = next(
                (sheet for sheet in filled if any(map(is_header, cells(sheet, 20)))), filled[0]
            )
            if len(filled) > 1:
                log.warning("reading only the sheet %r; choose another with --sheet", chosen.title)
            for number, row in enumerate(cells(chosen), 1):
                yield Record(number, row)
        except InputError:
            raise
        except Exception as error:  # Zip, XML and openpyxl each have errors of their own.
            raise InputError(f"it is not a readable xlsx workbook ({error})") from None
