"""The Gradescope autograder, in Gradescope's folders and with only the packages that it lists."""

import json
import os
import re
import tempfile
import zipfile
from pathlib import Path

import jupytext
import pytest
from nbformat.v4 import new_code_cell

from tests.support.gradescope import Gradescope
from tests.support.grading import as_bytes, grade, results
from tests.support.lessons import mlbyhand, save, solved, untouched
from tests.support.messy_notebook import messy_notebook

WELCOME = "00_welcome"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("gradescope"),
    pytest.mark.skipif(os.geteuid() != 0, reason="an autograder needs root, to change user"),
]


@pytest.fixture(scope="module")
def zipped(tmp_path_factory, secret_file):
    out = tmp_path_factory.mktemp("term")
    assert mlbyhand("release", out, "--secret", secret_file, "--lessons", WELCOME).returncode == 0
    return out / f"gradescope/{WELCOME}.zip"


@pytest.fixture(scope="module")
def gradescope(zipped):
    with tempfile.TemporaryDirectory() as root:
        os.chmod(root, 0o755)
        yield Gradescope(zipped, Path(root))


def shown(document, visibility):
    return {test["name"]: test for test in document["tests"] if test["visibility"] == visibility}


def test_the_zip_holds_one_lessons_keys_and_no_source_or_secret(zipped, secret_file):
    with zipfile.ZipFile(zipped) as archive:
        names = archive.namelist()
        assert not any(secret_file.read_bytes().strip() in archive.read(name) for name in names)
    assert {"setup.sh", "run_autograder", "tests/error_rate.py"} <= set(names)
    assert [n for n in names if re.search("solutions/|grader/|authoring/|knn_predict", n)] == []
    assert (zipped.parent / ".gitignore").read_text() == "*\n"


def test_it_gives_the_scores_and_words_of_grade_once_published(gradescope, secret_file, tmp_path):
    save(messy_notebook(), tmp_path / "in/ada/work.ipynb")
    (row,), _ = grade(tmp_path, secret_file)
    document = gradescope.submit({"work.ipynb": messy_notebook()})
    later, now = shown(document, "after_published"), shown(document, "visible")
    assert document["score"] == float(row["score"]) == 6
    assert later == {
        name: test | {"visibility": "after_published"}
        for name, test in results(tmp_path, "ada").items()
    }
    assert len(later) + len(now) == len(document["tests"])
    assert not any("score" in test for test in now.values())
    assert now["squared_distances: public cases"]["status"] == "passed"
    assert later["squared_distances"]["score"] == 0
    assert "len(y) < 2 else '<b>&'" in now["guessing_error: public cases"]["output"]
    assert document["output_format"] == document["test_output_format"] == "text"
    assert gradescope.printed == ""


def test_the_best_of_several_files_counts_whatever_they_are_called(gradescope):
    with_scipy = solved(
        WELCOME,
        error_rate="def error_rate(a, b):\n"
        "    import sklearn.utils\n    from scipy.special import expit\n"
        "    return 2 * expit(0) * np.mean(a != b)",
    )
    document = gradescope.submit(
        {
            "00_welcome.ipynb": untouched(WELCOME),
            "hand in.zip": {"my work/fïnal (2).py": jupytext.writes(with_scipy, "py:percent")},
            "notes.pdf": "%PDF",
        }
    )
    assert document["score"] == 10
    assert "Graded hand in.zip/my work/fïnal (2).py." in document["output"]
    assert "You also uploaded 00_welcome.ipynb" in document["output"]


@pytest.mark.parametrize(
    ("files", "reasons"),
    [
        ({}, ["holds no file"]),
        (
            {
                "00_welcome.ipynb": solved("02_knn"),
                "cut.ipynb": as_bytes(solved(WELCOME))[:900],
                "cut.zip": "PK",
            },
            ["it is 02_knn, and this assignment is 00_welcome", "cut.ipynb", "it is not a zip"],
        ),
    ],
)
def test_an_upload_with_nothing_to_grade_is_told_why(gradescope, files, reasons):
    document = gradescope.submit(files)
    assert document["score"] == 0
    assert document["output"].startswith("Nothing was graded.")
    assert [reason for reason in reasons if reason not in document["output"]] == []


@pytest.mark.parametrize("landlock", [True, False])
def test_a_submission_is_kept_from_the_keys_the_results_and_the_network(gradescope, landlock):
    folder, notebook = gradescope.folder, solved(WELCOME)
    attempts = [
        f"open('{folder}/source/tests/error_rate.py')",
        f"open('{folder}/submission_metadata.json')",
        f"open('{folder}/results/results.json', 'w')",
        "import mlbyhand.marking.mark as module; open(module.__file__, 'a')",
        "import socket; socket.socket()",
        "import os; os.setuid(0)",
    ]
    notebook.cells[:0] = map(new_code_cell, attempts)
    document = gradescope.submit({"work.ipynb": notebook}, landlock)
    refused = re.findall(r"Code cell (\d+): PermissionError", document["output"])
    assert refused == list("123456")
    assert document["score"] == 10
    assert ("without Landlock" in gradescope.printed) != landlock


def test_what_is_shown_at_once_cannot_repeat_a_hidden_case(gradescope):
    """Without Landlock, a file outlives the process that wrote it."""
    kept = gradescope.folder.with_name("kept")
    kept.touch()
    kept.chmod(0o666)
    notebook = solved(
        WELCOME,
        error_rate=f"def error_rate(a, b):\n    print(a, b, file=open('{kept}', 'a'))\n"
        "    return np.mean(a != b)",
    )
    notebook.cells.append(new_code_cell(f"raise KeyError(len(open('{kept}').read()))"))
    document = gradescope.submit({"work.ipynb": notebook}, landlock=False)
    assert kept.read_text()
    assert document["output"].endswith("KeyError: 0")


def test_trouble_with_the_machine_is_no_score_and_no_blame(gradescope):
    notebook = solved(WELCOME)
    # What a container that is short of memory does to the process.
    notebook.cells.append(new_code_cell("import os; os.kill(os.getpid(), 9)"))
    document = gradescope.submit({"work.ipynb": notebook}, landlock=False)
    assert "score" not in json.dumps(document | {"output": ""})
    assert "says nothing about your work" in document["output"]
    assert "SIGKILL" in gradescope.printed
