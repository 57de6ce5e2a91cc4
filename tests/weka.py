"""Weka's J48 as an oracle, and generated tables to ask it about."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np

from engine.data.dataset import Dataset, Feature

JAR = Path("/usr/share/java/weka.jar")
MISSING = "needs Debian's weka and a Java development kit"

# Reads lines of "TRAIN.arff TEST.arff OPTIONS..." and answers each with one line of JSON.
DRIVER = """
import java.io.*;
import java.util.*;
import weka.classifiers.trees.J48;
import weka.core.Instances;

public class Driver {
    static Instances read(String path) throws Exception {
        Instances data = new Instances(new BufferedReader(new FileReader(path)));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }

    public static void main(String[] args) throws Exception {
        for (Scanner in = new Scanner(System.in); in.hasNextLine();) {
            String[] words = in.nextLine().split("\\t");
            Instances train = read(words[0]), test = read(words[1]);
            J48 tree = new J48();
            tree.setOptions(Arrays.copyOfRange(words, 2, words.length));
            long start = System.nanoTime();
            tree.buildClassifier(train);
            double seconds = (System.nanoTime() - start) / 1e9;
            double[][] chances = new double[test.numInstances()][];
            for (int i = 0; i < chances.length; i++)
                chances[i] = tree.distributionForInstance(test.instance(i));
            System.out.println("{\\"seconds\\": " + seconds
                + ", \\"chances\\": " + Arrays.deepToString(chances)
                + ", \\"text\\": \\"" + tree.toString().replace("\\n", "\\\\n") + "\\"}");
        }
    }
}
"""


def installed():
    return JAR.exists() and shutil.which("javac") is not None


def j48(folder, jobs):
    """For each (train, test, options): J48's `text`, its `chances` on test, and its `seconds`."""
    (folder / "Driver.java").write_text(DRIVER)
    paths, lines = {}, []
    for train, test, options in jobs:
        for data in {train, test} - paths.keys():
            paths[data] = folder / f"{len(paths)}.arff"
            paths[data].write_text(as_arff(data))
        lines.append("\t".join([str(paths[train]), str(paths[test]), *options.split()]))
    command = ["java", "-Xss64m", "-cp", JAR, folder / "Driver.java"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line, strict=False) for line in done.stdout.splitlines()]


def as_arff(data):
    columns = [*data.features, Feature("class", data.classes)]
    lines = ["@relation table"]
    for f in columns:
        kind = "numeric" if f.levels is None else "{" + ",".join(f.levels) + "}"
        lines.append(f"@attribute {f.name} {kind}")
    lines.append("@data")
    for row in np.column_stack([data.X, data.y]).tolist():
        cells = zip(columns, row, strict=True)
        lines.append(",".join(f.show(v) if f.levels or v != v else repr(v) for f, v in cells))
    return "\n".join(lines)


def read_tree(text):
    """The branches that J48 printed: (depth, attribute, relation, value, class or None, cases)."""
    body = text.split("------------------")[-1].split("Number of Leaves")[0]
    branches = []
    for line in filter(str.strip, body.splitlines()):
        test, _, leaf = line.replace("|   ", "").partition(": ")
        if test:
            name, relation, value = test.split(" ", 2)
            label, _, cases = leaf.partition(" (")
            cases = float(cases.rstrip(")").split("/")[0]) if leaf else None
            value = value if relation == "=" else float(value)
            branches.append((line.count("|   "), name, relation, value, label or None, cases))
    return branches


def random_table(seed, rows, numbers, categories, classes=2, missing=0.0, noise=0.1, ties=True):
    """A table whose class depends on a few of its columns, with some labels drawn at random."""
    rng = np.random.default_rng(seed)
    widths = rng.permutation([0] * numbers + list(rng.choice([2, 2, 3, 4, 7, 15], categories)))
    columns, effects, features = [], [], []
    for i, width in enumerate(widths):
        if width:
            values = rng.choice(width, rows, p=rng.dirichlet(np.full(width, 2.0)))
            effects.append(rng.normal(size=width)[values])
        else:
            values = (3 * rng.normal(size=rows)).round(rng.choice([0, 1, 3]) if ties else 6)
            effects.append(np.sin(values * rng.uniform(0.2, 0.8) + rng.uniform(0, 6)))
        columns.append(values)
        features.append(Feature(f"a{i}", tuple(f"v{j}" for j in range(width)) or None))
    effects = np.array(effects[:6]).T
    y = (effects @ rng.normal(size=(effects.shape[1], classes))).argmax(1)
    y = np.where(rng.random(rows) < noise, rng.integers(classes, size=rows), y)
    X = np.array(columns, float).T.copy()
    X[rng.random(X.shape) < missing * rng.choice([0, 1, 2], len(widths))] = np.nan
    names = tuple(f"c{k}" for k in range(classes))
    return Dataset(X, y, tuple(features), "classification", names, "class")
