"""Bytes become text that is safe to show."""

import re
import unicodedata

from engine.errors import InputError

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
_INVISIBLE = re.compile("[\x80-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_SPACES = re.compile("[\xa0\u2000-\u200a\u2028\u2029\u202f\u3000]")
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127]).decode()
_START = 2000  # characters that show whether a file is text
_MOST_CONTROLS = 20  # among those; any other kind of file has many more
_NARROW = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_WIDE = {"utf_16": "UTF-16", "utf_16_le": "UTF-16", "utf_16_be": "UTF-16", "utf_32": "UTF-32"}


def decode(raw: bytes) -> tuple[str, str]:
    """Clean text whose lines end in a line feed, and the name of its encoding."""
    from charset_normalizer import from_bytes

    names = _WIDE if raw[:_START].count(0) > len(raw[:_START]) / 10 else _NARROW
    matches = from_bytes(raw, cp_isolation=list(names), threshold=100, preemptive_behaviour=False)
    # Nearly any bytes are valid Windows-1252, so that is believed last.
    match = min(matches, key=lambda m: ("\n" not in str(m), m.encoding == "cp1252"), default=None)
    if match is None or len(re.findall("[\1-\10\16-\31]", str(match)[:_START])) > _MOST_CONTROLS:
        raise InputError(
            "This is not a table in UTF-8, UTF-16 or Windows-1252 text, nor an xlsx workbook. "
            "Save it as CSV in UTF-8."
        )
    text = clean(str(match))
    if "\r" in text:  # Python's csv module writes \r\r\n on Windows when it is used carelessly
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text, names.get(match.encoding, "UTF-8")


def clean(text: str) -> str:
    """Without escape sequences and control characters, and with one spelling for each accent."""
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SPACES.sub(" ", _INVISIBLE.sub("", text)))
    for control in _CONTROLS:  # faster than one pass, since most are absent
        text = text.replace(control, "") if control in text else text
    return text


def normalise(label: str) -> str:
    """What is left of a label when letter case and spacing do not count."""
    return " ".join(label.split()).casefold()


def quoted(cell: str, most: int = 40) -> str:
    """A cell as a message shows it."""
    cell = cell.strip()
    return repr(cell if len(cell) <= most else cell[: most - 3] + "...")


def name_words(name: str) -> list[str]:
    """The words of patientId, patient_id or "Patient ID", in lower case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).casefold().split()


def is_named(name: str, words: str) -> bool:
    """Whether a column's name has a word that matches this pattern, or its plural."""
    return any(re.fullmatch(f"(?:{words})s?", word) for word in name_words(name))
