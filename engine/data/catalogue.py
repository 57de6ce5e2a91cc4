"""The names of the built-in data, which the help and the screen list without loading any."""

from pathlib import Path

WORLDS = {
    "bits": "The label is the majority of the first three bits",
    "circle": "The label is 1 inside a circle and 0 outside",
    "xor": "The label is 1 where x1 and x2 differ in sign",
    "spiral": "The label says which arm of a spiral a point is on",
    "sine": "The target follows one wave of a sine",
    "vowels": "The label is the vowel that has these two formants",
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
BUILT_IN = WORLDS | TABLES | PICTURES
BUILT_IN["living-things"] = "Facts about eight plants and animals"
BUILT_IN["coin"] = "Flips of a coin"


def is_path(name: str, folder: Path = Path()) -> bool:
    """Whether data of this name is read from a path, as opposed to built in or piped in."""
    short = name.casefold().replace("_", "-")
    if short in TABLES:
        return (folder / name).is_file()  # the user's own copy comes first, but a folder does not
    return short not in ("", "-", *BUILT_IN)
