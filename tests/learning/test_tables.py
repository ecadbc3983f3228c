import contextlib
import random

import pytest

from verify import InputError
from verify.learning import read_table, tables

CLEAN = "price,visits,y\n1234.5,3,1\n-0.25,1200,0\n7,0,1\n"


@pytest.fixture
def read(tmp_path):
    def read(content, label="y", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, label, **options)

    return read


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": "price   visits y\n 1234.5  3     1\n-0.25  1200 0  \n7 0 1\n",
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'price,visits,y\n"1234,5",3,1\n"-0,25",1200,0\n7,0,1\n',
    "thousands": 'price,visits,y\n"$1,234.50",3,1\n(0.25),"1,200",0\n7,0,1\n',
    "continental thousands": "price;visits;y\n1.234,5 €;3;1\n−0,25;1.200;0\n7;0;1\n",
    "spaced thousands": "price;visits;y\n1\N{NO-BREAK SPACE}234,5;3;1\n-0,25;1 200;0\n7;0;1\n",
    "percentages": "price,visits,y\n1.2345E+03,3,100%\n-25%,1200,0%\n7,0,1\n",
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": ("Café\n" + CLEAN).encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "a title": "Sales by shop, 2024\nLabel:,y,\n\n" + CLEAN,
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "letter case and padding": CLEAN.replace("y", " Y ").replace(",", ", "),
    "yes and no": CLEAN.replace(",1\n", ",Yes\n").replace(",0\n", ",no\n"),
    "true and false": CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",False\n"),
    "y and n": CLEAN.replace(",1\n", ",y\n").replace(",0\n", ",n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "an index": ",price,visits,y\n0,1234.5,3,1\n1,-0.25,1200,0\n2,7,0,1\n",
    "the label first": "y,price,visits\n1,1234.5,3\n0,-0.25,1200\n1,7,0",
    "a repeated header": CLEAN.replace("\n7", "\nprice,visits,y\n7"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_files_numbers(read, form):
    table = read(FORMS[form])
    assert table.x.tolist() == [[1234.5, 3], [-0.25, 1200], [7, 0]]
    assert table.y.tolist() == [1, 0, 1]
    assert table.features == ("price", "visits")


@pytest.mark.parametrize(
    ("form", "note"),
    [("a title", "line 4"), ("an index", "index"), ("a repeated header", "Line 4"), ("decimal commas", "Commas")],
)
def test_what_was_skipped_or_interpreted_is_said(read, form, note):
    assert note in " ".join(read(FORMS[form]).notes)
    assert not read(CLEAN).notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("1200", ""), "line 3, column 'visits': the cell is empty"),
        (CLEAN.replace("1200", "NaN"), "line 3, column 'visits': the value is missing"),
        (CLEAN.replace("1200", "1e999"), "line 3, column 'visits': '1e999' is not a finite number"),
        (CLEAN.replace("1200", "1_200"), "line 3, column 'visits'"),
        ("Title\n\n" + CLEAN.replace("1200", "many"), "line 5, column 'visits': 'many' .* --ignore"),
        (CLEAN.replace(",0\n", ",-1\n"), r"line 3, column 'y': the label '-1' is outside \[0,1\]"),
        (CLEAN.replace(",0\n", ",maybe\n"), "the label 'maybe'"),
        (CLEAN.replace("1200,", ""), "line 3 has 2"),
        (CLEAN.replace("-0.25", "-0,25"), "line 3 has 4"),
        (CLEAN.replace("-0.25", '"-0,25"'), "decimal mark '.'"),
        (CLEAN.replace("1200", '"1200'), "line"),
        ("a;y\n1,234;1\n", "--decimal"),
        ("a;y\n1.234;1\n", "--decimal"),
        (CLEAN.replace("y", "yy"), "no column 'y'; did you mean 'yy'"),
        (CLEAN.replace("visits", "y"), "columns 2 and 3 are both named"),
        (CLEAN.replace("visits", ""), "column 2 has values but no name"),
        (CLEAN.partition("\n")[2], "no header"),
        ("1,2,0\n" + CLEAN, "rows of data above"),
        ("y\n1\n0\n", "no feature column"),
        ("a,y\n", "no rows"),
        ("\n\n", "empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "not a text file"),
        (",".join(map("c{}".format, range(10_000))) + ",y\n", "over the limit of 10,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_is_named_with_its_place(read, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(content)
    assert "table.csv" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_the_user_can_settle_a_doubtful_mark(read):
    assert [read("a;y\n1,234;1\n", decimal=mark).x[0, 0] for mark in ".,"] == [1234, 1.234]
    assert [read("a;y\n1.234;1\n", decimal=mark).x[0, 0] for mark in ".,"] == [1.234, 1234]


def test_a_text_column_can_be_left_out(read):
    table = read('Name,a,y\n"Lee,\nAda",1,0\nBo,2,1\n', ignore=["name"])
    assert (table.features, table.x.tolist()) == (("a",), [[1], [2]])


def test_a_test_table_is_matched_by_name(read):
    table = read("Visits,extra,y,price\n3,x,1,9\n", features=("price", "visits"))
    assert table.x.tolist() == [[9, 3]]
    assert "'extra'" in table.notes[0]
    with pytest.raises(InputError, match="no column 'price'"):
        read("visits,y\n3,1\n", features=("price", "visits"))


def test_a_file_over_the_limit_or_missing_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(tables.MAX_BYTES + 1)
    for name, cause in (("huge.csv", "over the limit"), ("absent.csv", "No such file"), ("", "directory")):
        with pytest.raises(InputError, match=cause):
            read_table(tmp_path / name, "y")


def test_damaged_files_raise_only_our_own_error(read):
    rng, forms = random.Random(0), [form if isinstance(form, bytes) else form.encode() for form in FORMS.values()]
    for _ in range(1500):
        data = bytearray(rng.choice(forms))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.randint(0, 3)] = rng.choices(b'",;.\n\r\t e-%(0y\x00\xff\xb2', k=rng.randint(0, 2))
        with contextlib.suppress(InputError):
            table = read(bytes(data))
            assert table.x.shape == (len(table.y), len(table.features))
            assert 0 <= table.y.min() <= table.y.max() <= 1
