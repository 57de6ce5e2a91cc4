"""The names of the built-in data, which the help and the screen list without loading any."""

from pathlib import Path

WORLDS = {
    "bits": "8 random bits; the label is the majority of the first three",
    "circle": "Points in a plane; the label says which are inside a circle",
    "xor": "Points in a plane; the label says whether the signs differ",
    "spiral": "Points on two arms of a spiral",
    "sine": "A number that follows a sine wave",
    "vowels": "Ten vowels, told by two formant frequencies",
}
TABLES = {
    "playtennis": "Quinlan's fourteen days",
    "iris": "Three species of flower, from four measurements",
    "wine": "Three cultivars, from thirteen measurements",
    "breast-cancer": "Benign or malignant, from thirty measurements",
    "digits": "Handwritten digits of 8 by 8 pixels",
    "diabetes": "A disease's progress, from ten measurements",
}
PICTURES = {
    "drawn-faces": "Cartoon faces, drawn on the spot",
    "cmu-faces": "Photographs of twenty people, downloaded once",
}
_OTHERS = ("living-things", "coin")


def is_path(name: str, folder: Path = Path()) -> bool:
    """Whether data of this name is read from a path, as opposed to built in or piped in."""
    short = name.casefold().replace("_", "-")
    if short in TABLES:
        return (folder / name).is_file()  # the user's own copy comes first, but a folder does not
    return short not in ("", "-", *WORLDS, *PICTURES, *_OTHERS)
