"""After the estimate: a model of one's own, a script, a gate, and the same from Python."""

import csv
import json
import pickle
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import engine
from engine.labs.report import LAB
from tests.engine import traps
from tuiapp.cli import main
from tuiapp.lessons.reading import read_lesson
from tuiapp.saving.state import State, Store, saved_settings

MINE = """
import pathlib
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge

pathlib.Path("ran").touch()
print("loading")
forest, ridge, number = RandomForestClassifier(5, n_jobs=2), Ridge(), 3

class Broken(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        print("fitting")
        raise RuntimeError("out of luck")

    predict = fit
"""
LESSON = '[[step]]\nlab = "report"\nquestion = "?"\n{} = {{ model = "mine.py:forest" }}\n'


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)


def report(*words):
    result = run("report", "t.csv", "--only", "linear", "--folds", 3, "--json", *words)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def names(result):
    return [model["name"] for model in result["models"]]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    x, town = traps.inputs(random, 150, 2), random.choice(["Ayr", "Ely", "Rye"], 150)
    table = x | {"town": town, "y": traps.labels((x["x1"] > 0) ^ (town == "Ely"))}
    traps.write("t.csv", table)
    Path("mine.py").write_text(MINE)
    return table


def test_your_own_model_is_scored_on_the_same_folds_and_can_win():
    plain, mine, again = report(), *(report("--model", "mine.py:forest") for _ in range(2))
    assert names(mine) == ["baseline", "linear", "your forest", "blend"]
    assert mine["held_out"]["fold"] == plain["held_out"]["fold"]
    assert mine["estimate"]["error"] < plain["estimate"]["error"] / 2
    assert mine == again


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("absent.py:model", "there is no file 'absent.py'"),
        ("mine.py:forrest", "Did you mean 'forest'?"),
        ("mine.py:number", "has no fit and predict"),
        ("mine.py:ridge", "is a regressor, but the task is classification"),
        ("mine.py:Broken", "failed to fit: RuntimeError: out of luck"),
        ("bad.py:model", "failed to load: SyntaxError"),
        ("quits.py:model", "failed to load: SystemExit"),
    ],
)
def test_a_model_that_fails_is_named_and_the_others_stand(source, words):
    Path("bad.py").write_text("def (")
    Path("quits.py").write_text("raise SystemExit(0)")
    settings = LAB.defaults.changed({"data": "t.csv", "only": "linear", "model": source}, True)
    found = next(each for each in LAB.run(settings) if each.outcome)
    (finding,) = found.findings
    assert finding.kind == "model" and source in finding.message and words in finding.message
    assert [entry.name for entry in found.entries] == ["baseline", "linear", "blend"]


@pytest.mark.parametrize("where", ["settings", "experiment"])
def test_a_lesson_never_runs_code(where):
    Path("lesson.toml").write_text(LESSON.format(where))
    result = run("lesson", "lesson.toml", "--json")
    assert result.exit_code == 2 and "only the command line or Python" in result.stderr
    assert not Path("ran").exists()


def test_an_answer_that_is_handed_in_never_runs_code():
    Path("lesson.toml").write_text(
        LESSON.format("settings").replace("model", "data").replace("mine.py:forest", "t.csv")
    )
    (step,) = read_lesson("lesson.toml").steps
    with pytest.raises(engine.InputError, match="runs code"):
        step.turned({"model": "mine.py:forest"})
    assert not Path("ran").exists()


def test_saved_work_neither_keeps_code_nor_runs_it():
    asked = LAB.defaults.changed({"model": "mine.py:forest", "n": 60}, may_run_code=True)
    assert saved_settings(asked, LAB.defaults) == {"n": "60"}
    Store().save(State("report", {"model": "mine.py:forest"}))
    assert "runs code" in run("--resume", "--json").stderr
    assert not Path("ran").exists()


def test_the_script_predicts_as_the_report_does_and_keeps_text_as_text(table, capfd, monkeypatch):
    nasty = "'); import os; os.mkdir('ran') #\"\"\"{x}\\"
    traps.write("t.csv", {nasty if name == "y" else name: v for name, v in table.items()})
    Path("new.csv").write_text("Report\n\nID;TOWN;x2;X1\n=a;ely;0,5;1,25\n007;Hull;n/a;-2,0\n")
    Path("other.py").write_text(MINE.replace('"ran"', '"loaded"'))
    words = ["--only", "linear,forest", "--model", "other.py:forest", "--cost", 3, "--n", 120]
    result = report(*words, "--predict", "new.csv", "--csv", "out.csv", "--script", "fit.py")
    expected = Path("out.csv").read_text()
    assert [row["ID"] for row in csv.DictReader(expected.splitlines())] == ["'=a", "007"]
    assert len(Path("fit.py").read_text().splitlines()) < 45 and result["recipe"]["favour"]

    script, new = Path("fit.py").resolve(), Path("new.csv").resolve()
    monkeypatch.chdir(Path("..").resolve())
    monkeypatch.setattr(sys, "argv", ["fit.py", str(new)])
    monkeypatch.setattr("engine.labs.report.Stacking", None)  # there is no search
    capfd.readouterr()
    with pytest.warns(UserWarning) as warned:
        runpy.run_path(str(script), run_name="__main__")
    assert any("'Hull'" in str(each.message) for each in warned)
    assert capfd.readouterr().out == expected
    assert not Path("ran").exists() and not script.with_name("ran").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("t.csv --script mine.py", "add --overwrite"),
        ("t.csv --script t.csv --overwrite", "is an input"),
        ("t.csv --script mine.py --overwrite --model mine.py:forest", "is an input"),
        ("t.csv --script a --csv a", "a file each"),
        ("- --script fit.py", "not a pipe"),
        ("t.csv --model mine.py", "FILE.py:NAME"),
        ("t.csv --fail-on leak", "suspected-leak"),
        ("t.csv --metric rmse", "does not fit classification"),
        ("t.csv --positive maybe", "no label 'maybe'"),
        ("t.csv --target x1 --cost 3", "two classes"),
        ("t.csv --cost 3 --threshold 0.2", "not both"),
        ("t.csv --metric auc --folds loo", "fewer --folds"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(words, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run("report", *words.split())
    assert result.exit_code == 2 and cause in result.stderr
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(("verdicts", "code"), [("no-signal,suspected-leak", 3), ("signal", 0)])
def test_a_gate_exits_with_3_after_the_usual_output(table, verdicts, code):
    traps.write("t.csv", traps.with_column(table, "after", table["y"]))
    result = run("report", "t.csv", "--only", "linear", "--json", "--fail-on", verdicts)
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (code, "suspected-leak")


def test_python_gives_a_frame_and_estimators_and_gets_the_fitted_model(table):
    frame = pd.DataFrame(table).assign(y=(table["y"] == "yes") * 1)
    columns = make_column_transformer((OneHotEncoder(), ["town"]), ("passthrough", ["x1"]))
    models = {
        "by name": make_pipeline(columns, KNeighborsClassifier()),
        "bare": LogisticRegression(class_weight={1: 2}),
    }
    found = engine.report(frame, model=models, only="linear", folds=3)
    assert names(found.results) == ["baseline", "linear", "by name", "bare", "blend"]
    assert found.results["model"] == "by name"
    assert [note.split()[0] for note in found.results["notes"]] == ["bare"]
    model = pickle.loads(pickle.dumps(found.model))
    assert np.mean(model.predict(frame.drop(columns="y")) == frame["y"]) > 0.95
    assert model.predict_proba(frame[:3]).sum(1) == pytest.approx(1)
    assert not hasattr(models["bare"], "coef_")


def test_a_model_that_fails_late_costs_only_what_it_must(table):
    frame = pd.DataFrame(table)
    columns = make_column_transformer((OneHotEncoder(), ["town"]), ("passthrough", ["x1"]))
    model = make_pipeline(columns, KNeighborsClassifier(15))
    settings = {"data": frame, "model": model, "only": "linear", "folds": 3}
    usual = engine.run_lab("report", **settings)
    assert usual["model"] == "Pipeline" and usual["learning_curve"]["rows"] == [25, 50, 100]
    lost = engine.run_lab("report", **settings, predict=frame[:5].assign(town="Hull"))
    assert "failed to predict" in lost["findings"][-1]["message"]
    assert "Pipeline" not in names(lost) and len(lost["predictions"]["predicted"]) == 5
