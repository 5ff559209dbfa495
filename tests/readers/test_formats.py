# ruff: noqa: RUF001
import datetime
import io
import json

import docx
import pypdf
import pytest

from kernovad.readers import formats
from kernovad.readers.values import File, Unreadable
from tests.support import samples

ROWS = [["", "Basic", "Pro"], ["Price", "10", ""], ["R&D", "", "30"]]
TABLE = "|  | Basic | Pro |\n| --- | --- | --- |\n| Price | 10 |  |\n| R&D |  | 30 |"


def read(name, data, **options):
    return formats.read(File(data.encode() if isinstance(data, str) else data, name, **options)).markdown


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Don’t wait.", "cp1252"),
        ("José, São Paulo", "cp1252"),
        ("It costs £5", "cp1252"),
        ("Возврат занимает пять дней", "cp1251"),
        ("返品は五日以内です", "cp932"),
        ("请联系王喆，订单已发货。", "gbk"),
        ("Größe", "utf-16"),
        ("Größe", "utf-8-sig"),
        ("\x1b[31mred\r\n", "ascii"),
    ],
)
def test_text_is_read_in_any_usual_encoding(text, encoding):
    assert read("a.txt", text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.html", lambda: samples.html_table(ROWS)),
        ("a.xls", lambda: samples.html_table(ROWS)),
        ("a.pdf", lambda: samples.pdf_table(ROWS)),
        ("a.docx", lambda: samples.docx("", ROWS)),
        ("a.pptx", lambda: samples.pptx("", ROWS)),
        ("misnamed.txt", lambda: samples.xlsx([["Price list"], ["Exported", "today"], [], *ROWS])),
        ("a.epub", lambda: samples.epub(samples.html_table(ROWS))),
        ("a.rtf", lambda: samples.rtf_table(ROWS)),
        ("a.csv", lambda: ",Basic,Pro\nPrice,10,\nR&D,,30"),
        ("A.CSV", lambda: 'Prices, net\r\n\r\n;"Basic";Pro;\r\nPrice; 10\r\n;;;\r\nR&D;;30;\r\n'),
        ("a.csv", lambda: "sep=|\n|Basic|Pro\nPrice|10|\nR&D||30"),
        ("a.tsv", lambda: "\tBasic\tPro\nPrice\t10\t\nR&D\t\t30".encode("utf-16")),
    ],
)
def test_every_kind_of_table_keeps_its_columns(name, make):
    assert TABLE in read(name, make())


def test_cells_keep_their_values():
    assert "| Bürostuhl | 129,00 € |" in read("a.csv", "name;price\nBürostuhl;129,00 €".encode("cp1252"))
    assert "| a\\|b c | 1 |" in read("a.csv", 'x,y\n"a|b\nc",1')
    unpaired = read("a.csv", 'x,y\n"a,1\nb,2')
    assert "quotes do not pair" in unpaired and "| b | 2 |" in unpaired
    sheet = samples.xlsx([["007", 12.5, 3, 0.1 + 0.2, datetime.date(2024, 3, 1)]])
    assert "| 007 | 12.5 | 3 | 0.3 | 2024-03-01 |" in read("a.xlsx", sheet)


def test_html_says_what_a_browser_shows():
    page = """<p>10<sup>6</sup> at <del>$49</del> $29<p hidden>Sold<p style="display: none">Failed</p>
        <script>junk()</script><form><p>In a form <img src="data:image/png;base64,AAAA" alt="a chart"></form>"""
    assert read("a.html", page) == "10^6^ at ~~$49~~ $29\n\nIn a form [Image: a chart]"


@pytest.mark.parametrize(
    ("text", "charset"), [("返品は五日以内です", "Shift_JIS"), ("Возврат", "windows-1251")]
)
def test_a_page_is_read_in_the_charset_that_it_declares(text, charset):
    assert read("a.html", f'<meta charset="{charset}"><p>{text}'.encode(charset)) == text


def test_a_page_opens_with_its_content_and_ends_with_its_addresses():
    links = "".join(f'<li><a href="/wiki/{n}">Menu {n}</a>' for n in range(40))
    page = f"""<div><ul>{links}</ul></div><main><header><h1>Tea</h1><ul>{links}</ul></header>
        <nav>Tools</nav><p>Tea is a <a href="/drink">drink</a>.</main>"""
    markdown = read("", page, media_type="text/html", url="https://wiki.example/tea")
    assert markdown.startswith("# Tea\n\nTea is a [drink][1].")
    assert markdown.index("Tools") < markdown.index("[1]: https://wiki.example/drink")


def test_json_stays_json_with_its_letters_spelled_out():
    value = {"q": "退款 😀", "path": "C:\\u00fc", "quote": '"\n'}
    markdown = read("a.json", json.dumps(value))
    assert ("退款 😀" in markdown, json.loads(markdown)) == (True, value)


def test_a_pdf_has_headings_whole_words_and_the_values_of_its_form():
    page = [(50, 730, "Travel", 18), (50, 700, "Staff may claim reim-"), (50, 688, "bursement for it.")]
    assert read("a.pdf", samples.pdf(page, field="PN-77123")) == (
        "# Travel\n\nStaff may claim reimbursement for it.\n\nPolicy: PN-77123"
    )


def test_a_power_in_a_pdf_is_not_read_as_one_number():
    page = [(50, 700, "Up to 10"), (86.8, 704, "6", 7), (94, 700, "calls in 2024")]
    assert read("a.pdf", samples.pdf(page)).split() == ["Up", "to", "10^6", "calls", "in", "2024"]


def test_word_marks_powers_and_struck_text_and_leaves_out_what_is_hidden():
    document = docx.Document()
    paragraph = document.add_paragraph("10")
    paragraph.add_run("6").font.superscript = True
    paragraph.add_run("Sold out").font.hidden = True
    paragraph.add_run(" at ").font.hidden = False
    paragraph.add_run("$49").font.strike = True
    document.save(file := io.BytesIO())
    assert read("a.docx", file.getvalue()) == "10^6^ at ~~$49~~"


def test_two_columns_of_prose_are_read_one_after_the_other():
    page = [
        (x, 700 - 12 * n, f"{side} line {n}") for x, side in ((50, "left"), (320, "right")) for n in range(2)
    ]
    assert read("a.pdf", samples.pdf(page)).split("\n") == [
        "left line 0",
        "left line 1",
        "right line 0",
        "right line 1",
    ]


def test_a_book_is_read_in_the_order_of_its_spine():
    assert read("a.epub", samples.epub("<h1>One</h1>", "<p>Twö</p>")) == "# One\n\nTwö"


def test_a_saved_mail_is_read_with_its_attachments():
    markdown = read("a.eml", samples.mail("Rückerstattung", policy=samples.docx("Five days"), x=b"\0\1\2"))
    assert all(
        part in markdown for part in ("Subject: Order", "Rückerstattung", "Five days", "`x` is binary")
    )


def multipart(subtype, *parts):
    return (
        f"Content-Type: multipart/{subtype}; boundary=b\n\n" + "".join(f"--b\n{p}\n" for p in parts) + "--b--"
    )


@pytest.mark.parametrize(
    ("message", "body"),
    [
        (
            multipart("mixed", "\nLook:", "Content-Type: image/png\n\nx", "\nRefund it."),
            "Look:\n\nRefund it.",
        ),
        (multipart("alternative", "\n ", "Content-Type: text/html\n\n<p>Where?"), "Where?"),
        (multipart("alternative", "\nPlain", "Content-Type: text/html\n\n<p>Rich"), "Plain"),
        (
            multipart("mixed", "\nAnswer.", "Content-Type: message/rfc822\n\nFrom: b@example.com\n\nBroken."),
            "Answer.\n\n[Forwarded message]\n\nFrom: b@example.com\n\nBroken.",
        ),
        (f"Content-Type: text/html\n\n<table><tr><td>{samples.html_table(ROWS)}</table>", TABLE),
        ("Content-Type: text/plain; charset=latin1\n\n€20 – that’s all".encode("cp1252"), "€20 – that’s all"),
        ("Content-Type: text/plain; charset=gb2312\n\n王喆".encode("gbk"), "王喆"),
        ("Content-Type: text/plain; charset=iso-2022-jp\n\n返品".encode("iso-2022-jp"), "返品"),
        ("Content-Type: text/plain; charset=us-ascii\n\nGrüße", "Grüße"),
    ],
)
def test_a_mail_gives_every_part_in_order(message, body):
    assert read("a.eml", message, body_only=True) == body


def encrypted_pdf():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(samples.pdf("Secret")))
    writer.encrypt("password")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def office_97(stream):
    return b"\xd0\xcf\x11\xe0" + bytes(508) + stream.encode("utf-16-le")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: samples.pdf("Text")[:200], "damaged"),
        ("a.pdf", lambda: b"<html>Not found</html>", "is not a PDF"),
        ("a.pdf", lambda: samples.pdf("", ""), "scanned"),
        ("a.pdf", encrypted_pdf, "encrypted"),
        ("a.docx", lambda: samples.docx("Text")[:900], "damaged"),
        ("a.docx", lambda: samples.zipped({"word/document.xml": "<w:"}), "damaged"),
        ("a.xlsx", lambda: b"", "damaged"),
        ("a.xlsx", lambda: office_97("EncryptedPackage"), "encrypted"),
        ("a.doc", lambda: office_97("WordDocument"), "Word 97"),
        ("a.zip", lambda: samples.zipped({"a.txt": "Text"}), "ZIP archive"),
        ("a.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image/png"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, make())
