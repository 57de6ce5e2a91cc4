"""Every command and example in the manual runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from docs import reference
from engine.labs import LABS
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.rehearsal import rehearse

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(language):
    blocks = {
        page: re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        for page in PAGES
    }
    found = [
        pytest.param(each, id=str(page.relative_to(ROOT))) for page, each in blocks.items() if each
    ]
    return pytest.mark.parametrize("blocks", found)


@pytest.fixture(autouse=True)
def in_a_folder_with_tables(tmp_path, monkeypatch):
    """The manual's table.csv and new.csv."""
    random = np.random.default_rng(0)
    for name in ("table.csv", "new.csv"):
        rows = [
            f"p{i // 4},2024-01-{1 + i % 28:02},{age:.1f},{dose:.2f},{age + 9 * dose > 50}"
            for i, (age, dose) in enumerate(random.normal((50, 0), (9, 1), (80, 2)))
        ]
        (tmp_path / name).write_text("\n".join(["patient,date,age,dose,label", *rows]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pages_with("sh")
def test_commands(blocks):
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", "\n".join(blocks)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pages_with("python")
def test_python_examples(blocks):
    done = subprocess.run([sys.executable, "-c", "\n".join(blocks)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pages_with("toml")
def test_lessons(blocks):
    for block in blocks:
        Path("lesson.toml").write_text(block)
        assert rehearse(read_lesson("lesson.toml")) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ \[?([^]\n]+)", target.read_text(), re.M)
        anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        assert not anchor or anchor in anchors, f"{path}#{anchor}"


def test_the_written_pages_are_those_of_this_code():
    for path, text in reference.pages().items():
        assert path.read_text("utf-8") == text, "Run python -m docs.reference"


def test_every_lab_has_a_page():
    assert {page.stem for page in (ROOT / "docs/labs").glob("*.md")} - {"README"} == set(LABS)
