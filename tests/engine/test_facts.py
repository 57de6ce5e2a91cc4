import numpy as np
import pytest

from engine.data.facts import BUILT_IN, load_facts
from engine.errors import InputError

LINES = ["car,has,wheels", "car,can,drive", "bus,has,wheels", "boat,can,float"]


def triples(facts):
    return {
        (facts.items[i], facts.relations[r], facts.attributes[a])
        for i, r, a in np.argwhere(facts.holds)
    }


def read(tmp_path, lines):
    (tmp_path / "facts.csv").write_text("\n".join(lines))
    return load_facts(str(tmp_path / "facts.csv"))


def test_the_built_in_facts_are_the_published_ones(real_data):
    published = triples(load_facts(str(real_data / "published/semantic_facts.csv")))
    ours = triples(load_facts(BUILT_IN))
    assert {(i, r, a.replace("branches", "branch")) for i, r, a in ours} == published


def test_each_item_meets_each_relation():
    facts = load_facts(BUILT_IN)
    data = facts.dataset()
    assert (data.X.shape, data.y.shape, data.y.sum()) == ((32, 12), (32, 36), 93)
    item, relation = facts.question(" Canary, CAN? ")
    (row,) = np.flatnonzero(data.X[:, item] * data.X[:, 8 + relation])
    assert {data.classes[a] for a in np.flatnonzero(data.y[row])} == {"grow", "move", "fly", "sing"}


@pytest.mark.parametrize(
    "lines",
    [
        LINES,
        ["item,relation,attribute", *LINES],
        ["thing,verb,what", *LINES],
        [*LINES, "Car,HAS,wheels"],
        [line.replace(",", "; ") for line in LINES],
        [line.replace(",", "\t") for line in LINES],
        ["Attribute,Relation,Item,note", *(",".join([*x.split(",")[::-1], "-"]) for x in LINES)],
    ],
)
def test_a_file_gives_the_same_facts_however_it_is_typed(tmp_path, lines):
    assert triples(read(tmp_path, lines)) == {tuple(line.split(",")) for line in LINES}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["item,attribute", "car,wheels", "bus,wheels"], "three columns"),
        (["item,relation,attribute", *LINES, "van,,wheels"], "row 5 has no relation"),
        (["item,relation,attribute", *LINES[:2]], "another item"),
        (["item,relation,attribute", *(f"car{i},has,wheels" for i in range(65))], "65 items"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, lines)


def test_groups_and_their_names():
    facts = load_facts(BUILT_IN)
    assert facts.members("Bird").tolist() == [4, 5]
    assert [facts.name_of(group) for group in ([4], [5, 4], [0, 7])] == ["robin", "bird", None]
    with pytest.raises(InputError, match="Did you mean 'canary can'"):
        facts.question("canery can")
