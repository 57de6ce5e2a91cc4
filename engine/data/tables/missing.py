"""The marks that people use for a missing value, in lower case."""

_ERRORS = (  # as spreadsheets write them in English, German, French and Spanish
    "n/a na div/0! value! ref! name? num! null! spill! calc! error! nv wert! bezug! zahl! "
    "valeur! nom? nombre! n/d ¡valor! ¡div/0! ¡ref!"
)
UNCALCULATED = "#FORMULA"  # stands in for a workbook's formula that has no value yet
# These are gaps, unless a column of labels shows that one is a label.
NULLS = frozenset(["na", "n/a", "nan", "null"])
BLANKS = NULLS.union(
    ["", "?", "n.a.", "n.a", "(null)", "<na>", "\\n", UNCALCULATED.lower()]
    + [f"#{error}" for error in _ERRORS.split()]
    + ["#" * width for width in range(4, 21)]  # a cell too narrow for its number
)
# These may be labels, beside others of their kind such as "+".
DASHES = frozenset(["-", "--", "---", "–", "—", ".", "..", "..."])
# These are labels among labels, and gaps among numbers or dates.
WORDS = frozenset(
    ["unknown", "none", "missing", "nil", "nat", "nd", "n.d.", "n/d", "not available", "*", "k.a."]
    + [sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")]
    + ["0000-00-00", "0000-00-00 00:00:00"]
)

GAPS = BLANKS | DASHES | WORDS
