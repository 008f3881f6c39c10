"""Record files, clean and as people save them."""

import copy
import datetime
import decimal
import gzip
import json
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Document
from engine.sources import encodings, limits, records, source, tables
from engine.sources.options import ReadOptions
from tests.samples import write_json_lines
from tests.sources.samples import read

ROWS = [
    ["id", "title", "text", "year"],
    ["a", "Café crème", "Der Preis für Müller, an der Straße, betrug 15 €", "2020"],
    ["b", "Tea", "It’s a naïve résumé; one of the best", "007"],
]
EXPECTED = [Document(id, text, title, {"year": year}) for id, title, text, year in ROWS[1:]]


def table(separator=",", rows=ROWS):
    quoted = ([f'"{c}"' if separator in c else c for c in row] for row in rows)
    return "".join(separator.join(row) + "\n" for row in quoted)


SAVED = {
    "clean": table().encode(),
    "byte-order mark": table().encode("utf-8-sig"),
    "UTF-16": table("\t").encode("utf-16"),
    "UTF-16 unmarked": table().encode("utf-16-le"),
    "Windows": table(";").replace("\n", "\r\n").encode("cp1252"),
    "old Mac": table().replace("\n", "\r").encode(),
    "declared": ("sep=|\n" + table("|")).encode(),
    "capitals": table().replace("id,title,text", " ID,Title ,TEXT").encode(),
    "empty rows": ("\n,,,\n" + table().replace("\n", "\n\n") + ",,,\n").encode(),
    "caption": ("Prices, as of May\nMade by:;someone\n\n" + table(";")).encode(),
    "empty columns": table(rows=[["", *row, "", ""] for row in ROWS]).encode(),
    "fenced": f"```csv\n{table()}```\n".encode(),
    "totals": (table() + 'Total,,,"2,027.00"\n').encode(),
    "units": table(rows=[ROWS[0], ["", "", "", "(AD)"], *ROWS[1:]]).encode(),
    "joined": table(rows=[*ROWS[:2], ROWS[0], ROWS[2]]).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, way):
    assert read(tmp_path / "t.csv", SAVED[way]).sound == EXPECTED


def test_ids_count_records_and_the_text_is_every_other_column(tmp_path):
    path = tmp_path / "t.csv"
    got = read(path, "Stock list,\n\nname,colour\n\nlamp,red\ndesk,oak\n")
    assert [(d.id, d.text) for d in got.sound] == [
        (f"{path}#1", "lamp\nred"),
        (f"{path}#2", "desk\noak"),
    ]
    assert "above the header" in got.notes[0]


@pytest.mark.parametrize(
    ("saved", "names", "noted"),
    [
        ("what,money,\nname,cost,price\nlamp,1,3\ndesk,2,4", ["lamp", "desk"], "above"),
        ("name,kind,price\n,,$\nlamp,a,3\ndesk,b,4", ["lamp", "desk"], "row 2 holds units"),
        ("name,kind,price\nlamp,a,3\ndesk,b,4\nSum:,,7", ["lamp", "desk"], "row 4 holds totals"),
        ("name,kind,price\nShell,oil,3\nTotal,oil,4", ["Shell", "Total"], ""),
        ("name,kind,year\nDune,a,1965\nEmma,b,1815\nSum,,2009", ["Dune", "Emma", "Sum"], ""),
        ("name,,score\nAda,x,absent\nBo,y,3\nCy,z,4", ["Ada", "Bo", "Cy"], ""),
        (",name,type\n0,hello,text\n1,photo,image", ["hello", "photo"], ""),
        ("name,price\nShell,3\nTotal,4", ["Shell", "Total"], ""),
        (",name,price\nx,lamp,n/a\ny,desk,4\nz,rug,5", ["lamp", "desk", "rug"], ""),
        ("name,kind,price\nlamp,,n/a\ndesk,b,4\nrug,c,5", ["lamp", "desk", "rug"], ""),
    ],
)
def test_a_row_that_is_no_record_is_left_out_with_a_note(tmp_path, saved, names, noted):
    got = read(tmp_path / "t.csv", saved)
    assert [document.metadata["name"] for document in got.sound] == names
    assert [noted in note for note in got.notes] == [True] * bool(noted)


def test_a_record_is_taken_for_neither_the_header_nor_units(tmp_path):
    got = read(tmp_path / "t.csv", "question,answer\nwhat,this\nwhich tags,head,body\nwho,me\n")
    assert (len(got.documents), [line for line, _ in got.failures]) == (2, [3])
    got = read(tmp_path / "t.csv", "id,text,price\nA1,,TBD\n2,pear,4\n3,fig,5\n")
    assert [document.id for document in got.sound] == ["A1", "2", "3"]


@pytest.mark.parametrize("count", range(3, 8))
def test_totals_are_found_wherever_a_block_ends(tmp_path, monkeypatch, count):
    monkeypatch.setattr(tables, "_ROWS_A_BLOCK", 3)
    saved = "text,kind,price\n" + "lamp,a,1\n" * count + f"Total,,{count}\n```"
    assert [d.text for d in read(tmp_path / "t.csv", saved).sound] == ["lamp"] * count


def test_invalid_json_is_quoted(tmp_path):
    for saved, shown in [("```json\n[]", "```json"), ('[{"a": 1},\n]', "}, ]")]:
        assert shown in read(tmp_path / "t.json", saved).failures[0][1]


def test_a_table_without_a_header_loses_no_row(tmp_path):
    got = read(tmp_path / "t.tsv", 'ham\t"Soon, he said\nspam\twin a prize\nham\tsee you\n')
    assert [d.metadata["column2"] for d in got.sound] == [
        '"Soon, he said',
        "win a prize",
        "see you",
    ]


@pytest.mark.parametrize(
    ("saved", "as_header"),
    [
        ("hello\nworld\ntext\nbye", ["bye"]),
        ("a,hello\nb,text,x\nc,bye,y", ["bye"]),
        ("lamp,\nphoto,text\nc,image", ["image"]),
        (",hello\n\n1,text\n\n2,b", ["b"]),
        ("a,,x\nb,text,y\nc,d,e", ["d"]),
        ("1,text\n2,image", ["image"]),
        ("memo,text\nphoto,image\nnote,text", ["image", "text"]),
    ],
)
def test_a_doubtful_header_loses_no_row_and_a_chosen_field_settles_it(tmp_path, saved, as_header):
    path, rows = tmp_path / "t.csv", [row.split(",") for row in saved.split()]
    got = read(path, saved)
    assert [d.text.split() for d in got.sound] == [list(filter(None, row)) for row in rows]
    assert "--text-field 'text' makes it the header" in got.notes[0]
    assert [d.text for d in read(path, text_fields=("text",)).sound] == as_header
    assert [d.text for d in read(path, text_fields=("column1",)).sound] == [r[0] for r in rows]


@pytest.mark.parametrize(
    "saved",
    [
        "Stock\n\ntext\nlamp\ntext",
        "# Exported in May\ntext\nlamp\ntext",
        "Stock\nkind,text\n,lamp\nb,text\n" + "c,\n" * 10,
        "Stock list,\nid,text\na,lamp\nb,text",
        "Stock list,\ntext,price\nlamp,1\ntext,2",
    ],
)
def test_a_plain_header_is_not_doubted(tmp_path, saved):
    assert [d.text for d in read(tmp_path / "t.csv", saved).sound][:2] == ["lamp", "text"]


def test_ids_under_a_caption_and_titles_beside_years_are_read_as_such(tmp_path):
    (product,) = read(tmp_path / "t.csv", "Products,\nid,description\nP-1,green tea").sound
    assert (product.id, product.text) == ("P-1", "green tea")
    sales = read(tmp_path / "t.csv", "title,2019,2020\nGreen,10,12\nBlack,8,9").sound
    assert [each.title for each in sales] == ["Green", "Black"]


def test_the_advice_on_a_doubtful_header_changes_no_role(tmp_path):
    got = read(tmp_path / "t.csv", "lamp,\nkind,title\ntea,Sencha")
    assert "--title-field 'title' makes it the header" in got.notes[0]
    (tea,) = read(tmp_path / "t.csv", title_field="title").sound
    assert (tea.title, tea.text) == ("Sencha", "tea")


def test_one_column_keeps_its_commas_and_a_long_field_is_whole(tmp_path):
    lines = ["one, two", "three, four", "five, " + "x" * 3_000_000]
    assert [d.text for d in read(tmp_path / "t.csv", "\n".join(["text", *lines])).sound] == lines


def test_an_ambiguous_row_is_reported_by_line(tmp_path):
    got = read(tmp_path / "t.csv", 'id,text\n1,"two\nlines"\n2,one, more\n3,fine\n4,"open\n5,x\n')
    assert [d.text for d in got.documents] == ["two\nlines", "fine"]
    assert [line for line, _ in got.failures] == [4, 6]
    assert "needs quotes" in got.failures[0][1] and "quotation mark" in got.failures[1][1]


def test_chosen_fields(tmp_path):
    path, options = tmp_path / "t.csv", {"id_field": "Year", "title_field": "id"}
    first = read(path, table(), text_fields=("title", "TEXT"), id_prefix="p/", **options).sound[0]
    assert first == Document("p/2020", f"{ROWS[1][1]}\n\n{ROWS[1][2]}", "a")
    ((_, reason),) = read(path, text_fields=("abstract",)).failures
    assert "--text-field 'abstract'" in reason and "id, title, text, year" in reason


def test_a_named_encoding_applies_to_what_is_not_unicode(tmp_path):
    for saved in ("cp850", "utf-8", "utf-16"):
        got = read(tmp_path / "t.csv", "text\nMüller".encode(saved), encoding="cp850")
        assert got.sound[0].text == "Müller"


def test_a_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [["Prices"], [], *ROWS]:
        book.active.append(row)
    book.save(path)
    assert read(path).sound == EXPECTED
    more = book.create_sheet("More")
    more.append(["ID", "Body", "when", "price"])
    more.append([7, "seven", datetime.date(2024, 5, 1), 1.5])
    book.save(path)
    metadata = {"when": "2024-05-01", "price": 1.5, "sheet": "More"}
    assert read(path).sound[2] == Document("7", "seven", "", metadata)


def test_parquet(tmp_path):
    columns = {
        "id": [1, 2],
        "content": ["one", None],
        "day": [datetime.date(2024, 5, 1), None],
        "price": [decimal.Decimal("1.50"), None],
        "tags": [["x"], []],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet").sound == [
        Document("1", "one", "", {"day": "2024-05-01", "price": 1.5, "tags": ["x"]}),
        Document("2", "", "", {"day": None, "price": None, "tags": []}),
    ]
    assert "day: 2024-05-01" in read(tmp_path / "t.parquet", whole_files=True).sound[0].text


def test_json_in_every_wrapping(tmp_path):
    listed = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    lines = "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in listed)
    for name, content in {
        "list.json": json.dumps(listed, indent=2).encode("utf-16"),
        "wrapped.json": json.dumps({"count": 2, "data": {"items": listed}}),
        "list.jsonl": json.dumps(listed, indent=2),
        "lines.json": lines,
        "old Mac.jsonl": lines.replace("\r\n", "\r"),
        "wide.jsonl": lines.encode("utf-16"),
        "lines.JSONL.gz": gzip.compress(lines.encode("utf-8-sig")),
    }.items():
        assert read(tmp_path / name, content).sound == EXPECTED, name
    # So few words, in two languages, fit several legacy encodings.
    path = tmp_path / "lines.jsonl"
    assert "a guess" in read(path, lines.encode("cp1252")).notes[0]
    assert read(path, encoding="cp1252").sound == EXPECTED


def test_a_stray_byte_past_the_sample_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(encodings, "SAMPLE_BYTES", 10)
    path = tmp_path / "t.jsonl"
    assert "--encoding" in read(path, b'{"text": "one"}\n{"text": "caf\xe9"}\n').failures[0][1]
    assert read(path, encoding="utf-8").sound[1].text == "caf\ufffd"


def test_json_without_a_list_of_records_is_one_document(tmp_path):
    path = tmp_path / "a.json"
    settings = {"about": "a café that is open all night", "owners": [{"name": "x"}]}
    assert read(path, json.dumps(settings)).sound == [
        Document(str(path), "about: a café that is open all night\nowners: name: x")
    ]
    post = {"id": 1, "title": "T", "body": "words", "comments": [{"text": "nice"}]}
    assert read(path, json.dumps(post)).sound == [
        Document(str(path), "words", "T", {"id": 1, "comments": [{"text": "nice"}]})
    ]


def test_whole_files(tmp_path):
    for name, content, text in [
        ("t.csv", "id,text\n1,café\n", "id\ttext\n\n1\tcafé"),
        ("t.jsonl", '{"text": "caf\\u00e9"}\n{"n": 2}', "text: café\n\nn: 2"),
    ]:
        path = tmp_path / name
        assert read(path, content, whole_files=True).sound == [Document(str(path), text)]


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deep_nesting_is_refused(tmp_path, depth):
    deep = f'{{"text": "x", "a": {"[" * depth}{"]" * depth}}}'
    got = read(tmp_path / "t.jsonl", deep + '\n{"text": "fine"}')
    assert (got.failures, len(got.documents)) == ([(1, limits.TOO_DEEP)], 1)
    assert read(tmp_path / "t.json", deep).failures == [(0, limits.TOO_DEEP)]


def test_a_line_past_the_limit_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK", 1000)
    monkeypatch.setattr(source, "_LONG_LINE", 5000)
    monkeypatch.setattr(encodings, "SAMPLE_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 4_000_000)
    texts = ["é" * 20_000, "short", "x" * 5_000_000]
    path = write_json_lines(tmp_path / "t.jsonl", [{"text": text} for text in texts])
    read(tmp_path / "imports.jsonl", "{}")
    tracemalloc.start()
    got = read(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert got.documents[0].text == texts[0] and "a line of it is over" in got.failures[0][1]
    assert peak < 2_000_000


@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(["id", "Text", "body", "title", "year"]),
            st.sampled_from(["", "a", "b", 1, 2.0, None, [1], ["a", {"b": "c"}]]),
        ).map(copy.deepcopy),
        min_size=1,
    )
)
def test_a_record_reads_alike_alone_and_among_others(values):
    def documents(blocks):
        file = source.Source.of("/a.jsonl", b"", ReadOptions())
        chunks = list(records.to_chunks(copy.deepcopy(blocks), file))
        return [x for c in chunks for x in c.documents], [x for c in chunks for x in c.failures]

    alone = [records.Records([value], [line]) for line, value in enumerate(values)]
    assert documents([records.Records(values, list(range(len(values))))]) == documents(alone)
