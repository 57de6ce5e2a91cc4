"""The names of the built-in data, which the help and the screen list without loading any."""

from pathlib import Path

WORLDS = {
    "bits": "label = majority of inputs 1-3",
    "circle": "label = 1 inside the circle",
    "xor": "label = 1 where the signs differ",
    "spiral": "label = the arm that a point is on",
    "sine": "y = sin(πx)",
    "vowels": "label = the vowel with these formants",
}
TABLES = {
    "playtennis": "Quinlan's fourteen days",
    "mystery": "Rows from a world whose rule is kept hidden",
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
