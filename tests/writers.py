"""Writes one small document in every format, as those formats' own programs would lay it out."""

import csv
import io
import json
import textwrap
import zipfile
from email.message import EmailMessage
from html import escape
from pathlib import PurePath
from typing import NamedTuple

import docx
import openpyxl
import pptx

from vrnn_jax.documents.opening import document_from_bytes


class Content(NamedTuple):
    title: str
    paragraph: str
    items: list[str]
    rows: list[list[str]]  # The first is the header.


def opened(name, data):
    return document_from_bytes(data if isinstance(data, bytes) else data.encode(), PurePath(name))


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def as_markdown(x):
    rows = [f"| {' | '.join(row)} |" for row in (x.rows[0], ["---"] * len(x.rows[0]), *x.rows[1:])]
    items = [f"- {item}" for item in x.items]
    return "\n".join([f"# {x.title}", "", x.paragraph, "", *items, "", *rows, ""])


def as_text(x):
    rows = ["".join(cell.ljust(16) for cell in row).rstrip() for row in x.rows]
    items = [f"- {item}" for item in x.items]
    return "\n".join([x.title, "", textwrap.fill(x.paragraph, 60), "", *items, "", *rows, ""])


def as_html(x):
    items = "".join(f"<li>{escape(item)}" for item in x.items)
    rows = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in x.rows)
    return f"<h1>{x.title}</h1><p>{escape(x.paragraph)}<ul>{items}</ul><table>{rows}</table>"


def as_docx(x):
    word = docx.Document()
    word.add_heading(x.title)
    word.add_paragraph(x.paragraph)
    for item in x.items:
        word.add_paragraph(item, "List Bullet")
    for row, texts in zip(word.add_table(len(x.rows), len(x.rows[0])).rows, x.rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return saved(word)


def odt(body, styles=""):
    names = {
        "office": "office",
        "text": "text",
        "table": "table",
        "style": "style",
        "draw": "drawing",
    }
    spaces = " ".join(
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{y}:1.0"' for x, y in names.items()
    )
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.text"
    return zipped(
        {"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
    )


def as_odt(x):
    def each(tag, texts):
        return "".join(f"<{tag}><text:p>{escape(text)}</text:p></{tag}>" for text in texts)

    rows = "".join(
        f"<table:table-row>{each('table:table-cell', row)}</table:table-row>" for row in x.rows
    )
    return odt(
        f"<text:h>{x.title}</text:h><text:p>{escape(x.paragraph)}</text:p>"
        f"<text:list>{each('text:list-item', x.items)}</text:list><table:table>{rows}</table:table>"
    )


def as_pptx(x):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = x.title
    slide.placeholders[1].text = "\n".join([x.paragraph, *x.items])
    table = slide.shapes.add_table(len(x.rows), len(x.rows[0]), 0, 0, 10**6, 10**6).table
    for i, row in enumerate(x.rows):
        for j, text in enumerate(row):
            table.cell(i, j).text = text
    return saved(deck)


def as_xlsx(x):
    book = openpyxl.Workbook()
    for row in ([x.title], [x.paragraph], *([item] for item in x.items), [], *x.rows):
        book.active.append([cell or None for cell in row])
    return saved(book)


def as_csv(x, delimiter=","):
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(x.rows)
    return out.getvalue()


def as_json(x):
    records = [dict(zip(x.rows[0], row, strict=True)) for row in x.rows[1:]]
    return json.dumps({"title": x.title, "text": x.paragraph, "items": x.items, "rows": records})


def as_eml(x):
    message = EmailMessage()
    message.set_content(as_text(x))
    return bytes(message)


def text_at(x, y, text, size=10, font="Helvetica"):
    """A PDF's drawing operators. y counts from the top."""
    literal = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {800 - y} Td ({literal}) Tj ET\n"


def pdf(*pages, annotations="", catalog=""):
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for name in ("Helvetica", "Helvetica-Bold", "Courier")
    )
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
    ]
    for n, page in enumerate(pages):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents {4 + 2 * n} 0 R "
            f"/Resources << /Font << {fonts} >> >> /Annots [{annotations}] >>",
            f"<< /Length {len(page)} >>\nstream\n{page}\nendstream",
        ]
    body, offsets = "%PDF-1.4\n", []
    for n, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{n} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    trailer = f"trailer << /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode("cp1252")


def lines_at(x, y, lines, **style):
    return "".join(text_at(x, y + 12 * n, line, **style) for n, line in enumerate(lines))


def as_pdf(x):
    page = text_at(60, 80, x.title, 16) + lines_at(60, 110, textwrap.wrap(x.paragraph, 60))
    page += lines_at(60, 200, [f"\u2022 {item}" for item in x.items])
    for i, row in enumerate(x.rows):
        page += "".join(
            text_at(60 + 110 * j, 300 + 18 * i, cell) for j, cell in enumerate(row) if cell
        )
    return pdf(page)


WRITERS = {
    "txt": as_text, "md": as_markdown, "html": as_html, "docx": as_docx, "odt": as_odt,
    "pdf": as_pdf, "pptx": as_pptx, "xlsx": as_xlsx, "eml": as_eml, "json": as_json,
    "csv": as_csv, "tsv": lambda x: as_csv(x, "\t"),
}  # fmt: skip


def written(content, suffix):
    return opened(f"f.{suffix}", WRITERS[suffix](content))
