import csv
import io
import json

import pytest
from click.testing import CliRunner

from facelda import ParameterError
from facelda.cli.app import app
from facelda.experiments.demo import bundled_faces
from facelda.experiments.evaluation import DEFAULT_METHODS


@pytest.fixture
def evaluate(tmp_path):
    """Run the command on a list of four people."""
    album = [files for files in bundled_faces().values() if len(files) >= 8][:4]
    rows = (f"{file};person {n}\n" for n, files in enumerate(album) for file in files[:8])
    (tmp_path / "list.csv").write_text("".join(rows))

    def run(options, *more):
        arguments = ["evaluate", tmp_path / "list.csv", "--jobs=1", *options.split(), *more]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0
        return result

    return run


def test_with_no_options_it_prints_a_row_for_each_default_method(evaluate):
    lines = evaluate("").stdout.splitlines()
    assert "4 people, 32 photos" in lines[0]
    assert lines[2] == "Learning 4 per person, 10 random splits"
    assert [line.split()[0] for line in lines[4:9]] == list(DEFAULT_METHODS)
    assert float(lines[4].split()[1]) > 95


def test_csv_and_json_give_the_same_figures_for_a_seed(evaluate):
    options = (
        "--method pca --method 2d-lda --train-per-person 1 --train-per-person 2 --repeats 3 "
        "--features pixels --detector none"
    )
    rows = list(csv.DictReader(io.StringIO(evaluate(options, "--format=csv").stdout)))
    results = json.loads(evaluate(options, "--format=json").stdout)["results"]
    assert [(row["method"], row["train_per_person"]) for row in rows] == [
        (method, k) for k in "12" for method in ("pca", "2d-lda")
    ]
    assert [float(row["accuracy"]) for row in rows] == [r["accuracy"]["mean"] for r in results]
    assert float(rows[1]["difference"]) == results[1]["differences"]["pca"]["mean"]
    other = json.loads(evaluate(options, "--format=json", "--seed=1").stdout)["results"]
    assert other[0]["roc"] != results[0]["roc"]


def test_a_report_leaves_standard_output_to_the_results(evaluate, tmp_path):
    page = tmp_path / "new" / "report.html"
    result = evaluate("--method pca --protocol first --format json --report", page)
    assert json.loads(result.stdout)["protocol"] == "first"
    assert f"Wrote {page}" in result.stderr
    assert "Verification ROC" in page.read_text("utf-8")


def test_a_bad_report_path_is_refused_before_the_work(evaluate, tmp_path):
    with pytest.raises(ParameterError, match="is not a file"):
        evaluate("--method no-such-method --report", tmp_path)
