import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import engine
from tuiapp.cli import main


def run(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def modules_after(*args):
    script = (
        "import sys; from tuiapp.cli import main; main(standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *args], capture_output=True, text=True, check=True
    )
    return done.stdout.splitlines()[-1].split()


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{i * 7 % 23},{'=1+1' if i * 7 % 23 > 11 else '-'},same" for i in range(40))
    (tmp_path / "t.csv").write_text("\n".join(["width,kind,one", *rows]))
    return "t.csv"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("t.csv --target knid", "Did you mean 'kind'"),
        ("t.csv --target one", "only one class"),
        ("missing.csv", "missing.csv"),
        ("encodr", "Did you mean the lab 'encoder'"),
        ("--folds 61", "61 folds"),
        ("--lambda -1", "--lambda takes a number from 0"),
        ("--lambda nan", "--lambda takes"),
        ("--n 2.5", "whole number"),
        ("--noise 0.9", "0 to 0.5"),
        ("t.csv --target kind --n 500", "leaves 30 to train on"),
        ("bits --target b1", "built-in world"),
        ("sine --loss log", "log loss"),
        ("--penalty l3", "l2 or l1 or elastic"),
        ("--lamda 1", "--lambda"),
        ("--json --text", "not both"),
        ("--csv t.csv", "--overwrite"),
        ("t.csv --target kind --csv t.csv --overwrite", "is an input"),
        ("--csv nowhere/out.csv", "Cannot write"),
        ("--resume", "nothing to resume"),
    ],
)
def test_bad_input_exits_2_and_names_its_cause(table, args, cause):
    result = run(*args.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_list_option_may_be_repeated(table):
    printed = run(
        "data", table, "--target", "kind", "--ignore", "one", "--ignore", "width", "--json"
    )
    assert json.loads(printed.stdout)["settings"]["ignore"] == ["one", "width"]


def test_no_lab_means_train_and_python_gives_the_same_numbers():
    printed = json.loads(run("xor", "--steps", 30, "--lambda", 0.1, "--json").stdout)
    assert printed == engine.run_lab("train", data="xor", steps=30, lam=0.1)


def test_output_that_is_not_a_terminal_is_text_with_no_progress():
    result = run("--steps", 30)
    assert "Hidden units" in result.stdout and result.stdout.isascii() and not result.stderr


@pytest.mark.parametrize("flag", ["--json", "--text"])
def test_printing_never_imports_textual(flag):
    assert "textual" not in modules_after("--steps", "5", flag)


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_do_not_wait_for_numpy(flag):
    assert "numpy" not in modules_after(flag)


def test_a_cell_that_a_spreadsheet_would_run_stays_text(table, tmp_path):
    assert run("report", table, "--target", "kind", "--csv", "out.csv").exit_code == 0
    cells = {
        cell for row in csv.reader((tmp_path / "out.csv").read_text().splitlines()) for cell in row
    }
    assert {"'=1+1", "-"} <= cells and "=1+1" not in cells


def test_a_page_keeps_users_text_as_text_and_fetches_nothing(tmp_path):
    rows = (f"{i % 7},{'<script>a</script>' if i % 7 > 3 else 'b&c'}" for i in range(40))
    (tmp_path / "t.csv").write_text("\n".join(["<img src=x>,<b>y</b>", *rows]))
    run("report", tmp_path / "t.csv", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "&lt;b&gt;y&lt;/b&gt;" in page
    assert not any(text in page for text in ("<script", "<img", "<b>y", "href=", "url("))


@pytest.mark.parametrize(
    ("words", "offered"),
    [("tr", "tree"), ("train --pen", "--penalty"), ("train --penalty e", "elastic")],
)
def test_the_shell_can_complete(words, offered):
    env = {"COMP_WORDS": f"overfit-tui {words}", "COMP_CWORD": str(len(words.split()))}
    env["_OVERFIT_TUI_COMPLETE"] = "bash_complete"
    assert f"plain,{offered}" in CliRunner().invoke(main, prog_name="overfit-tui", env=env).stdout
