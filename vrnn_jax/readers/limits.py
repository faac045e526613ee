"""Limits on users' files. They lie above what people bring, and are checked before the work."""

import zipfile
from typing import IO

from vrnn_jax.errors import InputError

MOST_DOCUMENT_WORDS = 200_000
MOST_DOCUMENT_CHARACTERS = 5_000_000  # Of a document, or of a cell.
MOST_DOCUMENT_BYTES = 200_000_000
MOST_PAGES = 3000
MOST_DOCX_XML_BYTES = 60_000_000
MOST_UNPACKED_BYTES = 300_000_000


def check_archive(stream: IO[bytes], most_xml: int) -> None:
    """zipfile never unpacks more of a member than the directory declares."""
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    xml = sum(x.file_size for x in members if x.filename.endswith((".xml", ".rels")))
    for size, limit in ((xml, most_xml), (sum(x.file_size for x in members), MOST_UNPACKED_BYTES)):
        if size > limit:
            raise InputError(f"unpacks to {size // 10**6} MB, and the limit is {limit // 10**6} MB")
