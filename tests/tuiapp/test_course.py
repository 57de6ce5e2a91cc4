"""The built-in course, as a beginner meets it. tests/benchmarks/course.py tries many more seeds."""

import re
from functools import lru_cache
from itertools import groupby

import pytest

from tests.tuiapp.user import to_the_end
from tuiapp.lessons.quoting import filled, quotes
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.rehearsal import survey

COURSE = read_lesson()
SECTIONS = {title: list(steps) for title, steps in groupby(COURSE.steps, lambda s: s.section)}
FIRST = next(iter(SECTIONS.values()))
MOST_PRESSES = 10  # of the key that a task names, before a beginner would give up
A_SHORT_WORD = 3  # letters, which nobody notices in the length of a choice

remembered = lru_cache(40)(to_the_end)  # sections share their runs


def numbers_in(text):
    return {each.replace(",", "") for each in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?%?", text)}


def words_of(step):
    """In the order in which they are met."""
    meters = step.sight.meter, step.reveal.meter
    said = step.text, meters[0], step.question, *step.choices, *step.hints, step.explanation
    return filled(" ".join([*said, meters[1]]), None).casefold()


def test_it_opens_on_the_polynomial_ends_on_a_challenge_and_is_a_third_hands_on():
    opening, *_, last = SECTIONS.values()
    assert (opening[0].lab, opening[0].settings.data) == ("regularize", "sine")
    assert "challenge" in [step.kind for step in last]
    assert all(steps[-1].title.startswith("Recap") for steps in SECTIONS.values())
    assert 3 * len([step for step in COURSE.steps if step.is_hands_on]) >= len(COURSE.steps)
    assert len({step.title for step in COURSE.steps}) == len(COURSE.steps)


@pytest.mark.parametrize("section", SECTIONS)
def test_a_term_is_explained_before_it_is_used_whichever_section_follows_the_first(section):
    terms = {term for step in COURSE.steps for term in re.findall(r"\*\*(.+?)\*\*", words_of(step))}
    met = " ".join(map(words_of, [*FIRST, *SECTIONS[section]]))
    explained = re.findall(r"\*\*(.+?)\*\*", met)
    early = []
    for term in sorted(terms):
        use = re.search(rf"(?<![\w/-]){re.escape(term)}(?![\w/-])", met)
        within = [met.index(f"**{each}**") for each in explained if term in each]
        if use and min(within, default=len(met)) > use.start():
            early.append(term)
    assert not early


def test_no_choice_is_given_away_by_its_length_and_no_step_needs_a_lecture():
    for step in COURSE.steps:
        others = [len(choice) for choice in step.choices if choice != step.answer]
        assert not others or len(step.answer) <= max(others) + A_SHORT_WORD, step.title
        assert "lecture" not in words_of(step), step.title


def parts_of(user, step):
    """The screen's picture and knobs, and the step's words."""
    picture, words = re.split(rf"(?m)^ {re.escape(step.title)}  ", user.text)
    *words, knobs, _ = words.splitlines()
    return f"{picture} {knobs}", " ".join(" ".join(words).split())


def assert_is_whole(user, step):
    assert user.panes and not user.overflowing and user.screen.next_line is None, user.text
    assert "…" not in parts_of(user, step)[1], user.text
    assert "enter" not in parts_of(user, step)[0].casefold(), user.text  # the lesson has that key
    assert user.screen.course.sight.page in ("", user.session.viewpoint.page.name), step.title


def answer(user, step):
    """A prediction is got wrong, as that leaves the least room for its explanation."""
    if step.kind == "predict":
        wrong = next(at for at, choice in enumerate(step.choices) if choice != step.answer)
        user.type_ahead(*["down"] * (wrong + 1), "enter")
    elif step.kind == "challenge":
        user.change(**step.solution)
        user.press("enter", "down", "enter")
    elif step.kind == "task":
        assert not user.screen.course.answer
        if not (key := re.match(r"(?:Press|Use) (\w) ", step.question)):
            user.change(**step.solution)
        for _ in range(MOST_PRESSES if key else 0):
            if not user.screen.course.answer:
                user.type_ahead(key[1])
    elif step.kind == "number":
        user.type_ahead("enter", *"999", "enter")
    else:
        if step.asks_after:
            user.press("enter")
        user.type_ahead("enter", "x", "enter", "enter")


@pytest.mark.parametrize("section", SECTIONS)
def test_each_step_is_whole_at_80_by_24_and_quotes_only_numbers_that_are_on_its_screen(
    opened, section
):
    steps = SECTIONS[section]
    user = opened(COURSE, index=COURSE.index_of(steps[0].title), compute=remembered)
    course = user.screen.course
    for step in steps:
        assert course.step is step
        assert_is_whole(user, step)
        if step.question:
            answer(user, step)
            assert_is_whole(user, step)
            trial = course.result or course.now
            assert not trial.false_claims and (not step.goal or trial.meets_goal), step.title
            picture, words = parts_of(user, step)
            assert re.sub(r"\*\*|`", "", trial.explanation) in words, user.text
            quoted = filled(" ".join(quotes(step.explanation)), trial.figures)
            assert not numbers_in(quoted) - numbers_in(picture), user.text
        if not course.is_last:
            user.type_ahead("enter")


def test_the_first_section_holds_on_other_seeds():
    for step in FIRST:
        found = survey(step, range(1, 4), remembered)
        assert found.as_claimed == found.seeds and not found.met_at_once, step.title
        assert not step.goal or found.reachable == found.seeds, step.title
