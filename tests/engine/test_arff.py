import pytest

from engine.data.loading import to_dataset
from engine.data.roles import Roles
from engine.errors import InputError
from tests.engine.reading import read, shown

HEADER = """% A comment
@RELATION 'my data'

@attribute 'wind speed' REAL [0, 9] % metres a second
@Attribute sky{ sunny, 'part, cloud', "it\\'s ?",
   NA }
@attribute note string
@attribute day date "dd/MM/yyyy HH:mm"
@DATA
"""
ROW = "1, sunny, a, '01/02/2024 10:30'\n"


def test_quotes_comments_dates_and_strings():
    table = read(
        HEADER + ROW + "% none\n\n2.5\t'part, cloud'\t'50% \\'b\\''\t? % why\n?,NA,?,?,{1}\n"
    )
    assert shown(table) == {
        "wind speed": ["1", "2.5", "?"],
        "sky": ["sunny", "part, cloud", "NA"],
        "note": ["a", "50% 'b'", "?"],
        "day": ["2024-02-01 10:30:00", "?", "?"],
    }


def test_levels_keep_their_declared_order_even_if_unused_or_numeric():
    assert read(HEADER + ROW).column("sky").levels == ("sunny", "part, cloud", "it's ?", "NA")
    column = read("@relation r\n@attribute c {3,1,a,A}\n@data\n1\nA\n").columns[0]
    assert (column.kind, column.values.tolist()) == ("category", [1, 3])


def test_a_sparse_row_leaves_out_zeros_and_first_levels():
    cells = shown(read(HEADER + "{1 NA, 2 'a b'}\n{0 4}\n{}\n{0 ?}\n"))
    assert cells["wind speed"] == ["0", "4", "0", "?"]
    assert cells["sky"] == ["NA", "sunny", "sunny", "sunny"]


def test_a_skipped_row_keeps_its_number_and_a_comment_has_none():
    table = read(HEADER + ROW + "% note\nbroken\n" + ROW, skip="12")
    assert table.row_numbers.tolist() == [0, 2]


def test_the_weights_of_attributes_are_not_values():
    table = read("@relation r\n@attribute a real {0.5}\n@attribute c {x,y} {2}\n@data\n1,y\n")
    assert (table.column("c").levels, table.column("a").kind) == (("x", "y"), "number")
    assert "not used: a, c" in table.notes[0]


def test_the_weights_of_rows_are_refused_until_they_are_ignored():
    table = read("@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n1,y\n2,x,{3}\n")
    with pytest.raises(InputError, match=r"Line 6 .* --ignore 'row weight'"):
        to_dataset(table, Roles())
    assert to_dataset(table, Roles(ignore=("row weight",))).X.tolist() == [[1], [2]]


JAVA_DATES = [
    ("yyyyMMddHHmm", "202401311030", "2024-01-31 10:30:00"),
    ("EEE, d MMM yyyy HH:mm:ss Z", "Wed, 31 Jan 2024 12:30:00 +0200", "2024-01-31 10:30:00"),
    ("EEE MMM dd HH:mm:ss zzz yyyy", "Wed Jan 31 05:30:00 EST 2024", "2024-01-31 10:30:00"),
    ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-01-31T10:30:00.000Z", "2024-01-31 10:30:00"),
    ("yyyy-MM-dd HH:mm z", "2024-01-31 11:30 GMT+01:00", "2024-01-31 10:30:00"),
    ("yyyy.MM.dd G 'at' h 'o''clock' a", "2024.01.31 AD at 2 o'clock PM", "2024-01-31 14:00:00"),
    ("MMM d, ''yy", "January 31, '24", "2024-01-31"),
    ("dd/MM/yy", "31/01/1999", "1999-01-31"),
    ("yyyy-DDD", "2024-060", "2024-02-29"),
    ("YYYY-'W'ww-u", "2024-W05-3", "2024-01-31"),
    ("yyyy-MM F EEE", "2024-02 2 Mon", "2024-02-12"),
    ("yyyy-MM W EEE", "2024-02 2 Mon", "2024-02-05"),
    ("yyyy-MM-dd kk:mm", "2024-01-31 24:30", "2024-01-31 00:30:00"),
    ("yyyy-MM-dd K:mm a", "2024-01-31 0:30 PM", "2024-01-31 12:30:00"),
    ("yyyy-MM-dd %", "2024-01-31 %", "2024-01-31"),
    ("yyyy-MM-dd", "2024-01-31 10:30", "2024-01-31"),
    ("LLLL yyyy", "March 2024", "2024-03-01"),
    ("HH:mm", "10:30", "1970-01-01 10:30:00"),
]


@pytest.mark.parametrize(("pattern", "cell", "moment"), JAVA_DATES)
def test_dates_are_read_as_weka_reads_them(pattern, cell, moment):
    assert shown(read(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{cell}"'))["d"] == [
        moment
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROW + "1,sunny,a\n", "Line 11: 3 values for 4"),
        (HEADER + ROW + "1,suny,a,?\n", "Line 11: 'suny' is not .* Did you mean 'sunny'"),
        (HEADER + ROW + "fast,sunny,a,?\n", "Line 11: wind speed is numeric"),
        (HEADER + "1,sunny,a,2024-01-01\n", "Line 10: .* date format"),
        (HEADER + "1,sunny,'a,?\n", "Line 10: .* not closed"),
        (HEADER + "{7 1}\n", "Line 10: an index"),
        (HEADER + "{0 1\n", "Line 10: a sparse row must be"),
        (HEADER.replace("HH:mm", "QQ"), "Line 8: .* letter Q"),
        (HEADER.replace("string", "relational"), "Line 7: the type of note"),
        (HEADER.replace("note", "sky"), "Line 7: sky is declared twice"),
        (HEADER.replace("NA }", "NA"), "Line 5: sky must list each value"),
        (HEADER.replace("@DATA\n", ROW), "Line 9: expected"),
        (HEADER.replace("@DATA\n", ""), "Line 8: .* without a @data"),
        (HEADER, "no rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_malformed_file_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
