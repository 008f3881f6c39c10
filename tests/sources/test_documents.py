"""Files that are one document, or for a mailbox one a message."""

import gzip
import json
import os
import sys
from email.message import EmailMessage
from pathlib import Path

import docx
import pytest

from engine import Document, InputError
from engine.sources import limits
from engine.sources.reading import read_text
from tests.sources.samples import pdf, read, zipped

TEXT = "The café served crème brûlée.\n\nIt’s a naïve test, for 15 €.\n"


def sections(document):
    """Each label with the first word under it."""
    return [(label, document.text[offset:].split()[0]) for offset, label in document.sections]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_in_any_encoding(tmp_path, encoding):
    saved = TEXT.replace("\n", "\r\n").encode(encoding)
    assert read(tmp_path / "a.txt", saved).sound[0].text == TEXT
    assert read(tmp_path / "a.txt.gz", gzip.compress(saved)).sound[0].text == TEXT


@pytest.mark.parametrize(
    "text",
    ["left\0right", "\x1b[1mbold é", "1 +AGE- ~{ab~}", "# coding: latin-1\né", "a" * 2**21 + "é"],
    ids=range(5),
)
def test_valid_utf8_is_never_misread(tmp_path, text):
    assert read(tmp_path / "a.txt", text).sound[0].text == text


@pytest.mark.parametrize(
    "saved", [b"\xe9 " + TEXT.encode(), "left\0right é".encode()], ids=range(2)
)
def test_doubtful_utf8_is_reported_and_naming_the_encoding_settles_it(tmp_path, saved):
    guessed = read(tmp_path / "a.txt", saved)
    assert "--encoding" in str(guessed.notes + guessed.failures)
    got = read(tmp_path / "a.txt", saved, encoding="utf-8")
    assert (got.sound[0].text, got.notes) == (saved.decode(errors="replace"), [])


def test_a_legacy_encoding_is_noticed_far_into_a_file(tmp_path):
    text = "plain words\n" * 200_000 + TEXT
    assert read(tmp_path / "a.txt", text.encode("cp1252")).sound[0].text == text


def test_source_code_and_unnamed_kinds_are_text_if_their_content_is(tmp_path):
    assert read(tmp_path / "Makefile", "all: tea").sound[0].text == "all: tea"
    assert read(tmp_path / "program", b"\x7fELF\2\1\0\0").skipped
    assert read(tmp_path / "id_rsa", "-----BEGIN OPENSSH PRIVATE KEY-----\nx").skipped


@pytest.mark.parametrize(
    "matter", ["---\nTitle: Tea\nday: 2024-05-01\n---", '+++\ntitle = "Tea"\nday = 2024-05-01\n+++']
)
def test_markdown(tmp_path, matter):
    body = "# Green tea!\n\n```\n# a comment\n```\n\nMore\n----\n\n## More\n"
    (document,) = read(tmp_path / "a.md", f"{matter}\n\n{body}").sound
    assert (document.title, document.text) == ("Tea", body)
    assert document.metadata == {"day": "2024-05-01"}
    assert sections(document) == [("#green-tea", "#"), ("#more", "More"), ("#more-1", "##")]


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        (
            "a.md",
            "<!-- x -->\n\n# The *green* [`tea`](x.md) ![ci](y) &amp; c\n",
            "The green tea & c",
        ),
        ("a.md", "## Tea\nwords\n# Coffee", "Tea"),
        ("a.md", "words\n\n## Usage", ""),
        ("a.md", "```\n# a comment\n```", ""),
        ("a.rst.txt", ".. _os:\n\n:mod:`os` and ``sys``\n" + "=" * 30, "os and sys"),
        ("a.html", "<title> </title><h1>Green <b>tea</b></h1>", "Green tea"),
    ],
)
def test_a_top_heading_stands_in_for_the_title(tmp_path, name, text, title):
    assert read(tmp_path / name, text).sound[0].title == title


def test_what_only_looks_like_front_matter_stays_text(tmp_path):
    multiplying = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(60))
    for matter in ("just a line\n", "title: a: b: [\n", f"k0: &k0 x\n{multiplying}"):
        text = f"---\n{matter}---\nwords"
        assert read(tmp_path / "a.md", text).sound[0].text == text


def test_restructured_text(tmp_path):
    text = "=====\nTitle\n=====\n\nwords\n\nNext part\n---------\n\nnot one\n---\n"
    (document,) = read(tmp_path / "a.rst", text).sound
    assert sections(document) == [("#title", "====="), ("#next-part", "Next")]


def test_html(tmp_path):
    page = """<meta charset=latin-1><title> A &amp;\n B </title><style>p {}</style>
    <nav><a href=/>Home</a></nav><script>hidden()</script><!-- unseen -->
    <section id=top><h1>Café<a class=headerlink>¶</a></h1><p>un<b>broken</b>\n words<br>next
    <dl><dt id=os.walk>walk()<dd>Lists.</dl><table><tr><td>one<td>two<tr><td>three</table>
    <a name=old></a> <h2>Code</h2><pre>if x:\n    y\0z</pre><h2>Bare</h2>"""
    (document,) = read(tmp_path / "a.html", page).sound
    assert document.title == "A & B"
    assert document.text.split("\n\n") == [
        *("Café", "unbroken words\nnext", "walk()", "Lists.", "one two\nthree"),
        *("Code", "if x:\n    y z", "Bare"),
    ]
    labelled = [("#top", "Café"), ("#os.walk", "walk()"), ("#old", "Code"), ("", "Bare")]
    assert sections(document) == labelled


def test_pdf(tmp_path):
    (document,) = read(tmp_path / "a.pdf", pdf("green tea", "", "black coffee")).sound
    assert sections(document) == [("page 1", "green"), ("page 3", "black")]
    assert read_text(str(tmp_path / "a.pdf")) == "green tea\n\nblack coffee"
    assert "no text" in read(tmp_path / "scan.pdf", pdf("")).skipped[0]


def test_docx(tmp_path):
    word = docx.Document()
    word.core_properties.title = "Report"
    word.add_heading("First part")
    word.add_paragraph("un").add_run("broken").bold = True
    word.add_table(1, 1).cell(0, 0).text = "in a cell"
    word.sections[0].footer.paragraphs[0].text = "in the footer"
    word.save(tmp_path / "a.docx")
    (document,) = read(tmp_path / "a.docx").sound
    assert document.content == "Report\nFirst part\n\nunbroken\n\nin a cell\n\nin the footer"
    assert sections(document)[0] == ("First part", "First")


def test_epub(tmp_path):
    book = {
        "META-INF/container.xml": '<c xmlns="c"><rootfile full-path="b/p.opf"/></c>',
        "b/p.opf": """<p xmlns="p"><title>Book</title><item id="1" href="a%20b.xhtml"/>
            <item id="2" href="z.xhtml"/><itemref idref="2"/><itemref idref="1"/></p>""",
        "b/z.xhtml": "<html><head><title/></head><body><p>first</p></body></html>",
        "b/a b.xhtml": '<h1 id="end">last</h1>',
    }
    (document,) = read(tmp_path / "a.epub", zipped(book)).sound
    assert document.content == "Book\nfirst\n\nlast"
    assert sections(document) == [("z.xhtml", "first"), ("a b.xhtml#end", "last")]


def test_mail_with_attachments(tmp_path):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Café", "Wed, 01 May 2024 10:00:00 +0000"
    message.set_content("crème", charset="latin-1")
    message.add_alternative("<p>crème</p>", subtype="html")
    message.add_attachment(pdf("the invoice"), "application", "pdf", filename="a.pdf")
    message.add_attachment(b"broken", "application", "pdf", filename="b.pdf")
    got = read(tmp_path / "a.eml", bytes(message))
    (document,) = got.sound
    assert document.content == "Café\ncrème\n\nthe invoice"
    assert document.metadata["date"] == "2024-05-01T10:00:00+00:00"
    assert "'b.pdf' is left out" in got.notes[0]


@pytest.mark.parametrize(
    ("declared", "saved"),
    [("cp850", "cp850"), ("latin-1", "utf-8"), ("utf-8", "cp1252"), ("unknown-8bit", "utf-8")],
)
def test_mail_is_read_whether_or_not_it_declares_the_truth(tmp_path, declared, saved):
    message = f"Content-Type: text/plain; charset={declared}\n\nThe café served crème."
    assert read(tmp_path / "a.eml", message.encode(saved)).sound[0].text == "The café served crème."


def test_a_mailbox(tmp_path):
    path, start = tmp_path / "a.mbox.gz", "From a@example.org Wed May  1 10:00:00 2024\n"
    box = f"{start}Subject: Grüße\n\nFrom here on\n>From there\n\n{start}Subject: 2\n\nthé\n"
    assert read(path, gzip.compress(box.encode())).sound == [
        Document(f"{path}#1", "From here on\nFrom there", "Grüße"),
        Document(f"{path}#2", "thé", "2"),
    ]


def test_a_notebook(tmp_path):
    cells = [{"source": ["import ", "tea"], "outputs": ["AAAA"]}, {"source": "words"}]
    (document,) = read(tmp_path / "a.ipynb", json.dumps({"cells": cells})).sound
    assert document.text == "import tea\n\nwords"


@pytest.mark.parametrize("suffix", ["pdf", "docx", "epub", "xlsx", "parquet", "json", "txt.gz"])
def test_a_damaged_file_is_a_failure_with_a_reason(tmp_path, suffix):
    got = read(tmp_path / f"a.{suffix}", b"PK\3\4 not what it says")
    assert (got.documents, len(got.failures)) == ([], 1)
    with pytest.raises(InputError, match="cannot read"):
        read_text(str(tmp_path / "absent" / f"a.{suffix}"))


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(10**10)
    assert "over the limit" in read(tmp_path / "huge.txt").failures[0][1]
    assert "levels deep" in read(tmp_path / "a.html", "<div>" * 200_000).failures[0][1]
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    blank = b" " * 10**7
    for name, content in {
        "a.jsonl.gz": gzip.compress(blank),
        "a.docx": zipped({"a": blank}),
    }.items():
        assert "unpacks past the limit" in read(tmp_path / name, content).failures[0][1]


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    monkeypatch.delitem(sys.modules, "engine.sources.formats.pdf", raising=False)
    assert "termdex[formats]" in read(tmp_path / "a.pdf", pdf("x")).failures[0][1]


def test_real_files_are_found_by_their_phrases(place):
    data = Path(os.environ.get("TERMDEX_DATA", "/nowhere"))
    if not (data / "files.json").exists():
        pytest.skip("$TERMDEX_DATA does not name a folder with files.json")
    index = place.open()
    report = index.add_paths([data / "files"])
    assert report.failed == []
    for entry in json.loads((data / "files.json").read_text()):
        path = os.path.realpath(data / "files" / entry["file"])
        if entry["phrase"] is None:
            assert "no text" in dict(report.skipped)[path]
        else:
            hits = index.search(f'"{entry["phrase"]}"')
            assert path in [hit.id.partition("#")[0] for hit in hits], entry["file"]
