import pytest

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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROW + "1,sunny,a\n", "Line 11: 3 values for 4"),
        (HEADER + ROW + "1,suny,a,?\n", "Line 11: 'suny' is not .* Did you mean 'sunny'"),
        (HEADER + ROW + "fast,sunny,a,?\n", "Line 11: wind speed is numeric"),
        (HEADER + "1,sunny,a,2024-01-01\n", "Line 10: .* date format"),
        (HEADER + "1,sunny,'a,?\n", "Line 10: .* not closed"),
        (HEADER + "{7 1}\n", "Line 10: an index"),
        (HEADER + "{0 1\n", "Line 10: write a sparse row"),
        (HEADER + "1,sunny,a,?,{2}\n", "Line 10: .* weights"),
        (HEADER.replace("string", "relational"), "Line 7: the type of note"),
        (HEADER.replace("note", "sky"), "Line 7: sky is declared twice"),
        (HEADER.replace("NA }", "NA"), "Line 5: list each value"),
        (HEADER.replace("@DATA\n", ROW), "Line 9: expected"),
        (HEADER.replace("@DATA\n", ""), "Line 8: .* without a @data"),
        (HEADER, "no rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_malformed_file_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
