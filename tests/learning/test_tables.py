import contextlib
import csv
import io
import pickle
import random
import re

import numpy as np
import pytest

from verify import InputError
from verify.learning import read_table
from verify.learning.tables.text import MAX_BYTES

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
    "a byte that Windows-1252 lacks": b"\x81\x8d title\n" + CLEAN.encode(),
    "UTF-32": CLEAN.encode("utf-32"),
    "R's row names": '"price" "visits" "y"\n"1" 1234.5 3 1\n"2" -0.25 1200 0\n"3" 7 0 1\n',
    "NumPy's header": "# " + CLEAN,
    "comments": CLEAN.replace("\n7", "\n# second batch\n7"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a Markdown table": "|price|visits|y|\n|---|---|---|\n|1234.5|3|1|\n|-0.25|1200|0|\n|7|0|1|\n",
    "a footnote": CLEAN + "\nSource: the till, 2024\n",
    "units": CLEAN.replace("y\n", "y\nEUR,per day,\n"),
    "a total": CLEAN + "Total,1203,2\n",
    "a total with no heading": CLEAN + "1241.25,1203,2\n",
    "an average": CLEAN + "Mean,401,0.67\n",
    "a row with no label": CLEAN.replace("\n7", "\n5,5,NA\n7"),
    "labels of plus and minus one": CLEAN.replace(",0\n", ",-1\n"),
    "labels of one and two": CLEAN.replace(",1\n", ",2\n").replace(",0\n", ",1.0\n"),
    "labels in words": CLEAN.replace(",1\n", ",Spam\n", 1).replace(",1\n", ", spam\n").replace(",0\n", ",ham\n"),
    "a label called none": CLEAN.replace(",1\n", ",some\n").replace(",0\n", ",none\n"),
    "a trailing minus and wide digits": CLEAN.replace("-0.25", "0.25-").replace("1234.5", "１２３４．５"),
    "dates": "day,price,visits,y\n31 Jan 2024,1234.5,3,1\n1.2.2024,-0.25,1200,0\n2024-02-02T10:00Z,7,0,1\n",
    "free text": 'price,visits,y,note\n1234.5,3,1,"Fine, it\nworks, yes, no, so"\n-0.25,1200,0,Late\n7,0,1,5" disk\n',
    "identifiers": "PassengerId,price,visits,y\n892,1234.5,3,1\n17,-0.25,1200,0\n40,7,0,1\n",
    "a spreadsheet's dates": "Order date,price,visits,y\n45322,1234.5,3,1\n45323,-0.25,1200,0\n45100,7,0,1\n",
    "a constant remark": CLEAN.replace("\n", ",checked\n").replace("checked", "remark", 1),
    "an empty column": "z,price,visits,y\n,1234.5,3,1\nNA,-0.25,1200,0\n,7,0,1\n",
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
    [
        ("a title", "line 4"),
        ("an index", "index"),
        ("a repeated header", "Line 4"),
        ("decimal commas", "Commas"),
        ("comments", "Line 4"),
        ("a footnote", "Line 6"),
        ("units", "Line 2"),
        ("a total", "Line 5"),
        ("a row with no label", "Line 4"),
        ("labels in words", "'Spam' counts as 1"),
        ("dates", "'day'"),
        ("free text", "'note'"),
        ("identifiers", "'PassengerId'"),
        ("an empty column", "'z'"),
        ("percentages", "'price' mixes percentages"),
    ],
)
def test_what_was_skipped_or_interpreted_is_said(read, form, note):
    assert note in " ".join(read(FORMS[form]).notes)
    assert not read(CLEAN).notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("1200", "1e999"), "line 3, column 'visits': '1e999' is not a finite number"),
        (CLEAN.replace("1200", "1_200"), "line 3, column 'visits'"),
        ("Title\n\n" + CLEAN.replace("1200", "many"), "line 5, column 'visits': 'many' .* --ignore"),
        (CLEAN + "8,1,-1\n", r"line 5, column 'y': the label '-1' is outside \[0,1\]"),
        ("a,y\n1,cat\n2,dog\n3,eel\n", "not two classes: it has 'cat', 'dog', 'eel' .*--positive"),
        ("age,rain,y\n61,12.5,0\n47,T,1\nN,3.0,1\n", "line 4, column 'age': 'N' .*; line 3, column 'rain': 'T'"),
        ('a,note,y\n1,"Good, he said,0\n2,plain,1\n', "line 2 has 4 .* quotation mark"),
        ("name,a,y\nAnn,1,0\nBo,2,1\nCy,3", "line 4 has 2"),
        ("a,y\n1,\n2,NA\n", "no rows left, as the label 'y' is missing"),
        ("day,y\n2024-01-02,0\n2024-01-03,1\n", "no feature column.* 'day': left out"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["größe", "año", "prix €", "temp °C", "não", "µg/m³"])
@pytest.mark.parametrize("rows", [1, 300])
def test_accents_survive_each_encoding(read, encoding, name, rows):
    assert read((f"a,{name}\n" + "0.5,1\n" * rows).encode(encoding), name).label == name


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("strays", [{4: '"Best film ever'}, {4: '"', 21: '"'}, {0: '"', 1: '"'}, {38: '"so', 39: "so"}])
@pytest.mark.parametrize("place", range(3))
def test_a_stray_quotation_mark_swallows_no_row(read, separator, strays, place):
    rows = [["x", "y"], *([str(row / 2), str(row % 2)] for row in range(40))]
    for row, cells in enumerate(rows, start=-1):
        cells.insert(place, "comment" if row < 0 else strays.get(row, "plain"))
    table = read("\n".join(map(separator.join, rows)), ignore=["comment"])
    assert (table.x[:, 0].tolist(), table.y.tolist()) == ([row / 2 for row in range(40)], [0, 1] * 20)
    assert re.search(rf"Lines? {min(strays) + 2}\b.*stray quotation mark", table.notes[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_symbols_in_every_row_do_not_hide_the_encoding(read, encoding):
    rng, words = random.Random(0), ["°C", "µg/m³", "±2", "½", "—", "“so”", "ÉTÉ", "‰", "×"]
    words += ["α", "β²", "возраст", "年齢", "😀", "℃ ㎡", "Łódź"] * (encoding != "cp1252")
    for _ in range(15):
        name, *cells = rng.sample(words, 3)
        content = f"{name},b,y\n" + "".join(f"{row / 2},{rng.choice(cells)},{row % 2}\n" for row in range(8))
        assert read(content.encode(encoding)).features[0] == name


def test_properly_quoted_text_keeps_its_rows(read):
    rng = random.Random(0)
    for _ in range(100):
        text = io.StringIO()
        notes = ["".join(rng.choices(["so", " ", ",", '"', "\n", ", and"], k=6)) for _ in range(8)]
        csv.writer(text).writerows([("x", "note", "y"), *((row / 2, note, row % 2) for row, note in enumerate(notes))])
        table = read(text.getvalue(), ignore=["note"])
        assert table.x[:, 0].tolist() == [row / 2 for row in range(8)]
        assert all("runs on into the next line" in note for note in table.notes)


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("0.5,61,1\n1.0,47,0\n1.5,52,0\n", "1"),
        ("0.5,61,0\n1.0,47,1\n1.5,52,0\n", "1"),
        ("red,0.5,yes\nblue,1.5,no\nred,2,yes\n", "yes"),
        ("Ann,0.5,no\nBo,1.5,yes\nCy,2,yes\nDi,3,no\n", "yes"),
    ],
)
def test_a_row_of_data_is_not_taken_for_the_header(read, content, label):
    with pytest.raises(InputError, match=r"no header|rows of data above"):
        read(content, label)


def test_numbers_may_name_columns(read):
    assert read("name,2019,2020,y\nAnn,1,2,n\nBob,3,NA,y\nCy,4,5,n\n").features == ("2019", "2020")
    assert read("Exported, 2024\n2019,y\n3,n\n2,y\n").y.tolist() == [0, 1]
    assert read("0,1,2\n1,0.5,3\n0,1.5,4\n", "0").y.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("content", "column"),
    [("a;b;y\n1,5;1.234;0\n2,5;2.718;1\n", "b"), ("income\ty\n1.234\t0\n987\t1\n12.500\t1\n", "income")],
)
def test_a_column_that_leaves_its_mark_open_is_named_and_can_be_settled(read, content, column):
    assert f"Column '{column}' leaves its decimal mark open" in read(content).notes[-1]
    assert [read(content, decimal=mark).x[0, -1] for mark in ".,"] == [1.234, 1234]


def test_a_column_of_words_does_not_settle_the_mark(read):
    assert read("a;b;c;y\nyes;0,5;2,479;1\nno;0,9;7,615;0\n").x[0].tolist() == [1, 0.5, 2.479]


def test_each_column_may_have_its_own_mark(read):
    assert read("a;b;y\n1,5;1.25;0\n2,5;2.718;1\n").x.tolist() == [[1.5, 1.25], [2.5, 2.718]]


@pytest.mark.parametrize("name", ["id", "line"])
def test_row_numbers_are_left_out_unless_they_are_asked_for_or_alone(read, name):
    content = f"{name},noise,y\n" + "".join(f"{row + 1},{row * 7 % 5},{row // 20}\n" for row in range(40))
    assert read(content).features == ("noise",)
    assert f"'{name}': left out" in read(content).notes[0]
    assert read(content, keep=[name]).features == (name, "noise")
    assert read(content, ignore=["noise"]).features == (name,)


MIXED = "size,sex,colour,y\n1,M,red,bad\n,F,Blue,good\n3,f,blue ,good\n9,M,NA,bad\n#DIV/0!,M,red,good\n"


def test_categories_are_encoded_and_missing_cells_imputed(read):
    table = read(MIXED)
    assert table.features == ("size", "sex = M", "colour = (missing)", "colour = Blue", "colour = red")
    assert table.x.tolist() == [[1, 1, 0, 0, 1], [3, 0, 0, 1, 0], [3, 0, 0, 1, 0], [9, 1, 1, 0, 0], [3, 1, 0, 0, 1]]
    assert table.y.tolist() == [0, 1, 1, 0, 1]
    assert all(any(f"'{name}'" in note for note in table.notes) for name in ("size", "sex", "colour", "y"))


def test_a_test_table_is_prepared_as_the_training_table_was(read):
    train = pickle.loads(pickle.dumps(read(MIXED, positive="BAD")))
    test = read("y,colour,sex,size\nbad,green,F,\nbad,RED,F,100\n", features=train.features)
    assert test.features == train.features
    assert (test.x.tolist(), test.y.tolist()) == ([[3, 0, 0.2, 0.4, 0.4], [100, 0, 0, 0, 1]], [1, 1])
    assert "'green'" in " ".join(test.notes)
    with pytest.raises(InputError, match=r"no label 'fair'; line 2, column 'size': 'big'"):
        read("y,colour,sex,size\nfair,red,F,big\n", features=train.features)


def test_the_positive_class_can_be_chosen(read):
    assert read(CLEAN, positive="0").y.tolist() == [0, 1, 0]
    assert read("a,y\n1,Y\n2,no\n5,yes\n", positive="no").y.tolist() == [0, 1, 0]
    assert read("a,y\n1,cat\n2,dog\n5,eel\n", positive="dog").y.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="'fair' is no value of column 'y', which has 'bad', 'good'"):
        read(MIXED, positive="fair")


def test_footnotes_do_not_make_a_column_text(read):
    table = read("rooms,y\n" + "1,0\n2,1\n" * 10 + "Source: the census,\nRevised in May,\n")
    assert (table.features, len(table.y)) == (("rooms",), 20)
    assert "Lines 22, 23" in table.notes[0]


def test_a_first_row_of_gaps_is_not_taken_for_units(read):
    assert read("a,b,y\nNA,u,dog\n1,u,cat\n3,v,cat\n").y.tolist() == [1, 0, 0]


def test_letters_and_capped_counts_are_categories(read):
    table = read("code,rooms,y\n" + "T,1,0\nF,2,1\nN,3+,1\n" * 4)
    assert table.features == ("code = F", "code = N", "code = T", "rooms = 1", "rooms = 2", "rooms = 3+")


def test_many_missing_cells_make_a_feature_and_a_leak_is_pointed_out(read):
    table = read("a,alive,y\n" + "1,yes,1\n,no,0\n2,no,0\n" * 10)
    assert (table.features, table.x[1].tolist()) == (("a", "a is missing", "alive"), [2, 1, 0])
    assert "'alive' repeats the label" in table.notes[-1]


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
        file.truncate(MAX_BYTES + 1)
    for name, cause in (("huge.csv", "over the limit"), ("absent.csv", "No such file"), ("", "directory")):
        with pytest.raises(InputError, match=cause):
            read_table(tmp_path / name, "y")


def test_damaged_files_raise_only_our_own_error(read):
    rng, forms = random.Random(0), [form if isinstance(form, bytes) else form.encode() for form in FORMS.values()]
    for _ in range(500):
        data = bytearray(rng.choice(forms))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.randint(0, 3)] = rng.choices(b'",;.\n\r\t e-%(0y\x00\xff\xb2', k=rng.randint(0, 2))
        with contextlib.suppress(InputError):
            table = read(bytes(data))
            assert table.x.shape == (len(table.y), len(table.features))
            assert np.isfinite(table.x).all()
            assert 0 <= table.y.min() <= table.y.max() <= 1
