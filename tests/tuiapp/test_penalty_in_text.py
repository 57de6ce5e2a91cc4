import pytest

from engine.labs import find_lab
from tuiapp.printout import as_text

QUICK = {
    "train": {"steps": 5, "n": 8},
    "regularize": {},
    "estimate": {"steps": 5, "samples": 2, "n": 8},
    "select": {"steps": 5},
    "faces": {"steps": 2, "size": 8},
}


def text(lab, **settings):
    return " ".join(as_text(lab, find_lab(lab).result(**settings)).split())


@pytest.mark.parametrize("lab", QUICK)
def test_text_names_the_penalty_and_its_version(lab):
    assert "Penalty: l2, version 0, which charges lambda once." in text(lab, **QUICK[lab])
    changed = text(lab, **QUICK[lab], penalty="l1", penalty_version=1)
    assert "Penalty: l1, version 1, which charges lambda once for each example." in changed


@pytest.mark.parametrize(
    ("lab", "settings", "words"),
    [
        ("encoder", {"steps": 5}, "Penalty: l2, version 0"),
        ("shrink", {}, "both version 0 and version 1"),
        ("report", {"steps": 5, "n": 20}, "is version 0"),
        ("tree", {"n": 20}, "no penalty version"),
        ("select", {"axis": "leaf"}, "no penalty version"),
        ("estimate", {"model": "tree", "samples": 2}, "no penalty version"),
    ],
)
def test_a_lab_with_no_choice_of_version_says_what_lambda_is(lab, settings, words):
    assert words in text(lab, **settings)
