"""Files in each format, made as the programs that people use would make them."""

import io
import zipfile
from email.message import EmailMessage


def pdf(*pages, field=None):
    """A page is a text, or a list of `(x, y, text)` or `(x, y, text, size)`. `field` is a form's value on each."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {'/AcroForm << /Fields [4 0 R] >>' if field else ''} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Type /Annot /Subtype /Widget /FT /Tx /T (Policy) /V ({field}) /Rect [9 9 99 29] >>",
    ]
    for n, page in enumerate(pages):
        texts = [(50, 700, page)] if isinstance(page, str) else page
        stream = "\n".join(
            f"BT /F1 {[*size, 10][0]} Tf {x} {y} Td ({text}) Tj ET" for x, y, text, *size in texts
        )
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /Contents {6 + 2 * n} 0 R /Resources << /Font << /F1 3 0 R >> >> "
            f"{'/Annots [4 0 R]' if field else ''} >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    trailer = f"trailer\n<< /Root 1 0 R /Size {len(objects) + 1} >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}{table}{trailer}".encode()


def report(pages):
    """A PDF whose pages are full of prose."""
    sentence = (
        "Staff may claim travel and lodging for visit {} within thirty days, with the receipts attached."
    )
    return pdf(
        *([(50, 750 - 14 * n, sentence.format(page * 45 + n)) for n in range(45)] for page in range(pages))
    )


def pdf_table(rows):
    return pdf(
        [
            (50 + 150 * x, 700 - 20 * y, cell)
            for y, row in enumerate(rows)
            for x, cell in enumerate(row)
            if cell
        ]
    )


def _saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def docx(text, rows=()):
    import docx

    document = docx.Document()
    document.add_heading("Refunds")
    document.add_paragraph(text)
    if rows:
        _fill(document.add_table(len(rows), len(rows[0])), rows)
    return _saved(document)


def pptx(text, rows=()):
    import pptx

    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Refunds"
    slide.notes_slide.notes_text_frame.text = text
    if rows:
        _fill(slide.shapes.add_table(len(rows), len(rows[0]), 0, 0, 999, 999).table, rows)
    return _saved(deck)


def _fill(table, rows):
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            table.cell(y, x).text = cell


def xlsx(rows):
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "d.m.yy"}) as workbook:
        sheet = workbook.add_worksheet("Prices")
        for y, row in enumerate(rows):
            sheet.write_row(y, 0, row)
    return file.getvalue()


def html_table(rows):
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows) + "</table>"


def rtf_table(rows):
    return r"{\rtf1 " + "".join(r"\trowd " + r"\cell ".join([*row, ""]) + r"\row " for row in rows) + "}"


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def epub(*chapters):
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in reversed(range(len(chapters))))
    opening = '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head>'
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
            "book/all.opf": f'<package xmlns="http://www.idpf.org/2007/opf">{items}{spine}</package>',
            **{
                f"book/part {n}.xhtml": f"{opening}<body>{body}</body></html>"
                for n, body in enumerate(chapters)
            },
        }
    )


def mail(text, **attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.com", "Order"
    message.set_content(text, cte="base64")
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


GUIDE = """# Guide

## Install

Run the installer.

```sh
# not a heading

make
```

Refunds
-------

Refunds take five days.

[site]: https://shop.example
"""
