import json
import os

import pytest

from engine.errors import InputError
from tuiapp.saving.state import Answer, State, Store

FORMAT_1 = """{"format": 1, "lab": "train", "settings": {"lambda": "0.3"}, "place": "Errors",
"theme": "light", "lesson": "", "step": "More data",
"answers": {"A penalty": {"prediction": "Both fall", "settings": {"seed": "2"}}}}"""


def test_format_1_opens_whole(state_folder):
    state_folder.mkdir()
    (state_folder / "any.json").write_text(FORMAT_1)
    os.utime(state_folder / "any.json", (100, 100))
    answers = (Answer("A penalty", "", "Both fall", {"seed": "2"}, 100),)
    expected = State(
        "train",
        {"lambda": "0.3"},
        "Errors",
        "light",
        "",
        "",
        "More data",
        answers,
        (("A penalty", ""),),
    )
    assert Store().latest(None) == expected


def test_two_copies_at_once_each_keep_their_work():
    one, other = Store(), Store()
    one.save(State("tree", {"n": "30"}))
    other.save(State("coin", {}))
    one.save(State("tree", {"n": "15"}))
    assert Store().latest("tree").settings == {"n": "15"} and Store().latest("coin")


@pytest.mark.parametrize(
    "damage", ["", FORMAT_1[:50], "[1]", FORMAT_1.replace('"0.3"', "[3]"), "\udcff"]
)
def test_a_damaged_file_is_set_aside_and_the_one_before_is_used(state_folder, damage):
    Store().save(State("coin", {}))
    (state_folder / "z.json").write_text(damage, errors="surrogateescape")
    store = Store()
    assert store.latest(None).lab == "coin" and "set aside" in store.news[0]
    assert (state_folder / "z.damaged").read_text(errors="surrogateescape") == damage


def test_a_file_from_a_newer_version_is_left_alone(state_folder):
    state_folder.mkdir()
    (state_folder / "z.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match="newer"):
        Store().latest(None)
    assert (state_folder / "z.json").exists()


def test_old_files_go_but_never_those_with_answers(state_folder):
    Store().save(State("train", {}, lesson="", answers=(Answer("a", "Why?", "yes", {}, 1),)))
    for n in range(30):
        Store().save(State("train", {"n": str(n)}))
    assert len(os.listdir(state_folder)) == 21
    assert Store().latest("lesson").answers[0].text == "yes"
