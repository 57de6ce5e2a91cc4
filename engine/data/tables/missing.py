"""The marks that people use for a missing value, in lower case."""

# These mean nothing else in any column.
BLANKS = frozenset(
    ["", "?", "na", "n/a", "n.a.", "n.a", "nan", "null", "(null)", "<na>", "\\n"]
    + [f"#{error}" for error in ("n/a", "na", "div/0!", "value!", "ref!", "name?", "num!", "null!")]
)
# These may be labels, beside others of their kind such as "+".
DASHES = frozenset(["-", "--", "---", "–", "—", ".", "..", "..."])
# These are labels among labels, and gaps among numbers or dates.
WORDS = frozenset(["unknown", "none", "missing", "nil", "nat", "nd", "n/d", "not available", "*"])

GAPS = BLANKS | DASHES | WORDS
