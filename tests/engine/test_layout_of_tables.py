"""Separators, headers, titles and footers: the same table, however it was saved."""

import gzip
import io
import zipfile

import pytest

from engine.data.loading import to_dataset
from engine.data.roles import Roles
from engine.errors import InputError
from tests.engine.reading import read, shown

ROWS = "Ann,1.5,yes\nBob,2,no\nAnn,3.25,yes\nCy,-4,no\n"
CLEAN = "who,size,ok\n" + ROWS
SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "several tabs": CLEAN.replace(",", "\t").replace("Cy", "Cy\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", " "),
    "aligned": " who  size  ok\n Ann   1.5 yes\n Bob     2  no\n Ann  3.25 yes\n  Cy    -4  no",
    "Markdown": "|who|size|ok|\n|---|--:|---|\n"
    + "".join(f"|{r}|\n" for r in ROWS.replace(",", "|").split()),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-32": CLEAN.encode("utf-32"),
    "a box": "┌─┬─┐\n"
    + "".join(f"│ {row} │\n" for row in CLEAN.replace(",", " │ ").splitlines())
    + "└─┴─┘\n",
    "whole lines in one cell": "".join(f'"{row}"\n' for row in CLEAN.split()),
    "a declared separator": "sep=^\n" + CLEAN.replace(",", "^"),
    "numpy header with spaces": "# who size ok\n" + ROWS,
    "numpy header with commas": "# who, size, ok\n" + ROWS.replace(",", " "),
    "pandas index, twice": ",Unnamed: 0,who,size,ok\n"
    + "".join(f"{i},{i},{r}\n" for i, r in enumerate(ROWS.split())),
    "pandas, printed": "   who  size ok\n"
    + "".join(f"{i}  {r}\n" for i, r in enumerate(ROWS.replace(",", "  ").splitlines())),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "single quotes": "".join("'" + row.replace(",", "','") + "'\n" for row in CLEAN.split()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on the data": "who,size,ok\n" + ROWS.replace("\n", ",\n"),
    "trailing separators on the header": "who,size,ok,,\n" + ROWS,
    "empty column": CLEAN.replace(",", ",,"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n , ,\n\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "numpy header": "# " + CLEAN.replace(",", " "),
    "pandas index": ",who,size,ok\n" + "".join(f"{i},{r}\n" for i, r in enumerate(ROWS.split())),
    "R names": "who,size,ok\n" + "".join(f'"r{i}",{r}\n' for i, r in enumerate(ROWS.split())),
    "escapes": CLEAN.replace("Bob", "\x1b[31mBo\x07b\x1b[0m\x1b]0;title\x07\u202e\0"),
}
SKIPPING = {
    "title": "Sizes, by person\n\n" + CLEAN,
    "padded title": "Sizes,,\n,,\n" + CLEAN,
    "export details": "Source:,lab,\nRows:,4,\n" + CLEAN,
    "comments": "# made by hand, on Monday, early\n" + CLEAN.replace("Bob", "# check\nBob"),
    "group headings": "People,Results,\n" + CLEAN,
    "units": "who,size,ok\n,(cm),\n" + ROWS,
    "Orange": "who,size,ok\nd,continuous,no yes\n,,class\n" + ROWS,
    "types, and trailing separators": ("who,size,ok\nd,c,d\n" + ROWS).replace("\n", ",\n"),
    "Orange, with a remark": "who,size,ok\nd,c,d\nseen,,class\n" + ROWS,
    "types": "who,size,ok\n<chr>,<dbl>,<fct>\n" + ROWS,
    "units and types": "who,size,ok\n-,cm,-\nstr,float64,bool\n" + ROWS,
    "total": CLEAN + "Total,2.75,\n",
    "footnote": CLEAN + "\nSource: our lab,,\n",
    "total in German": CLEAN + "Summe,2.75,\n",
    "footnote with a comma": CLEAN + "Source: our lab, Oslo\n",
    "row count": CLEAN + "(4 rows)\n",
    "repeated header": CLEAN.replace("Cy", "who,size,ok\nCy"),
}
EXPECTED = {
    "who": ["Ann", "Bob", "Ann", "Cy"],
    "size": ["1.5", "2", "3.25", "-4"],
    "ok": ["yes", "no", "yes", "no"],
}


@pytest.mark.parametrize("form", SAME)
def test_a_form_reads_as_the_clean_file(form):
    assert shown(read(SAME[form])) == EXPECTED


@pytest.mark.parametrize("form", SKIPPING)
def test_a_skipped_line_is_named(form):
    table = read(SKIPPING[form])
    assert shown(table) == EXPECTED
    assert "line" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, "1 2 3", 4),
        ("1,2,3\n2,1,3\n3,3,1\n1,1,2\n", "1 2 3", 4),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "1 2 3", 4),
        ("1 2\n2 4.1\n3 5.9\n4 8.2\n", "1 2", 4),
        ("0,1\n1,2.7\n2,7.4\n3,20.1\n", "1 2", 4),
        ("1,,\n2,3,4\n5,6,7\n8,9,1\n", "1 2 3", 4),
        ("?,?,a\n2,3,a\n5,6,b\n", "1 2 3", 3),
        ("sunny,hot,no\nsunny,mild,no\nrain,hot,yes\n", "1 2 3", 3),
        ("Zoe,23,170\nAl,31,182\nMo,27,165\n", "1 2 3", 3),
        ("sky,heat,play\nsunny,hot,no\nrain,hot,yes\n", "sky heat play", 2),
        ("0,1,2\n0.5,1.5,2.5\n0.25,3.5,1.25\n7.5,1.5,9.5\n", "0 1 2", 3),
        ("land,2019,2020\nA,5,6\nB,7,9\nC,4,4\n", "land 2019 2020", 3),
        ("land,1990,2000,2015\nA,1500,6,3\nB,2500,9,2\n", "land 1990 2000 2015", 2),
        ("400,402.5,407\n0.1,0.2,0.4\n0.3,0.2,0.1\n0.2,0.5,0.3\n", "400 402.5 407", 3),
        ("Al,1950,1975,2010\nMo,1931,1960,1999\n", "1 2 3 4", 2),
        ("My lab results\n1 2 3\n4 6 5\n", "1 2 3", 2),
        ("Wind tunnel results\n\n1 2 3\n4 6 5\n", "1 2 3", 2),
        ("Results of the second run\n1 2 3\n4 6 5\n", "1 2 3", 2),
        ("Height weight class\n1 2 3\n4 6 5\n", "Height weight class", 2),
        ("from to weight\n1 2 3\n4 6 5\n", "from to weight", 2),
        ("year of birth  size  y\n1990  2  3\n1985  6  5\n", "year_of_birth size y", 2),
        ('"year of birth" "size"\n1990 2\n1985 6\n', "year_of_birth size", 2),
        ('"body mass" "y"\n"1" 70 2\n"2" 85 6\n', "body_mass y", 2),
        ("# of rooms,y\n1,2\n4,6\n", "#_of_rooms y", 2),
        ("# made by hand\n1,2,3\n4,6,5\n", "1 2 3", 2),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00\n", "when", 2),
        ("x,y\n1,a\n#2,b\n3,a\n#N/A,b\n5,b\n", "x y", 4),
        ("x y z\n1 2 3\n4 6 5\n\n(2 rows affected)\n", "x y z", 2),
        ("x,y,z\n1,5,a\n2,3,b\n4,1,a\n7,9,\n", "x y z", 3),
        ("x,y,z\n1,5,a\n2,3,b\n4,1,a\n7,9,b\n", "x y z", 4),
        ("x,y\n1,a\n2,b\n3,c\n6,d\n", "x y", 4),
        ("x,y,z\n0,0,a\n1,0,b\n0,1,a\n0,0,a\n1,1,\n", "x y z", 5),
        ("x,x,X\n1,2,3\n", "x x_(2) X", 1),
        (",a,a,b\n,min,max,min\nk,,,\np,1,2,3\nq,4,6,5\n", "k a_min a_max b_min", 2),
        (",a,,b,\n,min,max,min,max\n0,1,2,3,4\n1,4,6,5,9\n", "a_min a_max b_min b_max", 2),
        (",a,a\n,min,max\nk,,\np,1,2\nq,4,6\n", "k min max", 2),
        (",a,a,b\nyear,2019,2020,2019\nk,,,\np,1,2,3\nq,4,6,5\n", "k a_2019 a_2020 b_2019", 2),
        ("sky,play\ndiscrete,discrete\n,class\nsun,no\nrain,yes\n", "sky play", 2),
        ("sky,play\nThe weather,Did we play?\n" + "sun,no\nrain,yes\n" * 9, "sky play", 18),
        ("sky,play\nfog,no\n" + "sun,no\nrain,yes\n" * 9, "sky play", 19),
        ("x,play\nIts size,Did we play?\n" + "1,no\n2,yes\n" * 9, "x play", 18),
        ("x,y\n1.2M,a\n300K,b\n250K,c\n", "x y", 3),
        ("x,y\n<0.4,a\n3.5,b\n2.5,c\n1,b\n", "x y", 4),
        ("name,100m,400m\nAl,11.2,50\nMo,10.9,49\n", "name 100m 400m", 2),
        ("C#size,cD#kind\n1,a\n2,b\n", "size kind", 2),
        ("x,,y\n1,2,3\n4,7,6\n", "x 2 y", 2),
        ("#,name,hp\n1,a,45\n2,b,60\n", "# name hp", 2),
        ("1st,2nd,y\n5,2,3\n4,7,6\n", "1st 2nd y", 2),
        ("x\n1\n2\n3\n", "x", 3),
        ("x\n1,5\n2,25\n3,5\n", "x", 3),
        ("city\nNew York\nParis\nSan Jose\nOslo\n", "city", 4),
        ("1,5;2,5\n3,5;4,25\n7,5;1,5\n", "1 2", 3),
        ("x,y\nabout 1,a\n2,b\n3,c\n4,b\n5,c\n6,b\n", "x y", 6),
        ("x,y\n1,2\n3,4\n5,\n", "x y", 3),
        ("stat,y\nmin,2\nmax,4\nmean,3\nmin,1\nmean,5\n", "stat y", 5),
        ("a,b,c,d,e\nx,,,,\ny,,,1,\nx,2,,,\nz,,,,\n", "a b c d e", 4),
        ("home town  size\nNew York   12\nOslo       7\nSan Jose   9\n", "home_town size", 3),
        ("text;y\na, b c d;1\ne, f g h;0\ni, j k l;1\n", "text y", 3),
        ('text,y\n"a;b",1\n"c;d",0\ne;f,1\n', "text y", 3),
        ("era,y\n'80s,1\n'90s,0\n'80s,1\n", "era y", 3),
    ],
)
def test_the_header_is_told_from_the_data(text, names, rows):
    table = read(text)
    assert " ".join(column.name.replace(" ", "_") for column in table.columns) == names
    assert len(table) == rows


def test_orange_says_what_its_columns_are_for():
    table = read("y\tgrade\tnote\tx\nd\td\ts\tc\nclass\t\tmeta\t\n" + "0\t1\ta\t2\n1\t3\tb\t5\n")
    data = to_dataset(table, Roles())
    assert (data.target, data.design_names()) == ("y", ["grade=3", "x"])


def test_quoted_cells_keep_their_separators_quotes_and_breaks():
    table = read('x,y\n"a, b",1\n"say ""hi""",2\n"two\nlines",3\n5" nail,4\n')
    assert shown(table)["x"] == ["a, b", 'say "hi"', "two lines", '5" nail']
    assert shown(read('x,y\n"a \\"b\\", c",1\n"d",2\n'))["x"] == ['a "b", c', "d"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["Zoë", "5 € off", "Москва", "東京"])
def test_utf_16_needs_no_byte_order_mark(encoding, word):
    assert shown(read(f"x,y\n{word},1\nb,2\n".encode(encoding)))["x"] == [word, "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["Zoë", "£", "Åsa’s café", "µ°", "naïve – “so”"])
def test_short_files_decode(encoding, word):
    assert shown(read(f"x,y\n{word},1\nb,2\n".encode(encoding)))["x"] == [word, "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN.replace("Bob,2", "Bob"), "Line 3 has 2 cells"),
        (CLEAN.replace("Bob", "Bob, Jr"), "Line 3 has 4 cells"),
        (CLEAN + ROWS * 50 + "Ann,1\n" + ROWS, "Line 206 has 2 cells"),
        (CLEAN.replace("2,no", '2,"no'), "Line 3 opens a quote"),
        (CLEAN.replace("2,no", '2,"no').replace("Cy", '"Cy"'), "Line 3 opens a quote"),
        ("a,b\n1,2\n3,4\n\nc,d\n5,6\n7,8\n", "Line 5 seems to begin a second table"),
        ("<table>\n<tr><td>1</td></tr>\n</table>", "web page"),
        (bytes(range(256)) * 9, "not a table"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PK\3\4 and no more", "damaged"),
        ("1," * 6000 + "1\n", "5,500 columns"),
        ("1,2\n" * 1_300_000, "1,200,000 lines"),
        (gzip.compress(b"1,2\n" * 300_000) * 1000, "limit"),
        (gzip.compress(b"a" * 1_000_000) * 400, "A line has over"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_zipped_table_is_read():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("folder/sizes.csv", CLEAN)
    assert shown(read(buffer.getvalue())) == EXPECTED
