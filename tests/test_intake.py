"""Finding uploads, and telling whose they are."""

import io
import os
import random
import zipfile

import pytest

from mlbyhand.errors import CourseError
from mlbyhand.grading.intake import uploads as limits
from mlbyhand.grading.intake.layouts import GRADESCOPE_INDEX, Claim, Layouts, is_work
from mlbyhand.grading.intake.people import Person
from mlbyhand.grading.intake.roster import Roster, read_roster
from mlbyhand.grading.intake.uploads import find_uploads
from tests.support.grading import as_bytes, write_files
from tests.support.lessons import LESSONS

OTTER_ZIP = {"02_knn.ipynb": "", ".OTTER_LOG": "", "__zip_filename__": ""}
GRADESCOPE = """\
submission_11:
  :submitters:
  - :name: Ada Lovelace
    :sid: '007'
    :email: ada@example.edu
  - :name: Bob
    :sid: 8
  :created_at: 2027-01-02 10:00:00.000000000 Z
"""


def claims_in(folder, root, files):
    write_files(folder, files)
    uploads = find_uploads([folder / root], [])
    layouts = Layouts(uploads, LESSONS)
    return [c for u in uploads if is_work(u) for c in layouts.claims(u)]


def empty(*names):
    return dict.fromkeys(names, "")


@pytest.mark.parametrize(
    ("root", "files", "students"),
    [
        ("in", empty("in/ada.ipynb", "in/bob_02_knn.ipynb", "in/02_knn-cy (1).py"), "cy ada bob"),
        ("in", empty("in/ada/02_knn.ipynb", "in/bob/notebooks/my work.ipynb"), "ada bob"),
        ("in", empty("in/02_knn/ada.ipynb", "in/02_knn/j.smith.ipynb"), "ada j.smith"),
        ("in", empty("in/ada/draft.ipynb", "in/ada/final.ipynb"), "ada ada"),
        ("in", empty("in/student_1.ipynb", "in/student_2.ipynb"), "student_1 student_2"),
        ("in", empty("in/Section A/ada.ipynb", "in/late/bob.ipynb"), "ada bob"),
        ("in", empty("in/00789/hw_2026_1015_final.ipynb"), "00789"),
        (
            "in",
            empty("in/ada_2026_1015_a.py", "in/bob_2026_1015_a.py"),
            "ada_2026_1015_a bob_2026_1015_a",
        ),
        ("in", empty("in/ada_1_2_final.ipynb"), "ada_1_2_final"),
        (
            "in",
            empty("in/3amigos_104_9003_a.ipynb", "in/sixfay_42_77_a.ipynb"),
            "3amigos_104 sixfay_42",
        ),
        (
            "in",
            empty("in/submitted/ann/a/a.ipynb", "in/submitted/ann/a/submission_secret.txt"),
            "ann",
        ),
        (
            "in",
            empty("in/team_1_102_9002_a.ipynb", "in/bob_2027_10_15T10_00_00_1.py"),
            "bob team_1_102",
        ),
        ("submitted", empty("submitted/hw23/ps1/problem1.ipynb"), "hw23"),
        ("in", {f"in/ada/{GRADESCOPE_INDEX}": "[" * 10**6, "in/ada/x.ipynb": ""}, "ada"),
        ("ada", empty("ada/02_knn-Copy1.ipynb", "ada/.ipynb_checkpoints/x.ipynb"), "ada"),
        ("ada/02_knn.ipynb", empty("ada/02_knn.ipynb"), "ada"),
        ("ada.zip", {"ada.zip": empty("my work.ipynb", "__MACOSX/._my work.ipynb")}, "ada"),
        ("all.zip", {"all.zip": empty("ada.ipynb", "bob.ipynb")}, "ada bob"),
        ("all.zip", {"all.zip": empty("fall/ada/02_knn.ipynb", "fall\\bob\\x.ipynb")}, "ada bob"),
        ("in", {"in/ada/02_knn_2027_01_02T10_00_00_123456.zip": OTTER_ZIP}, "ada"),
        (
            "in",
            empty("in/submitted/ada/02_knn/02_knn.ipynb", "in/submitted/ada/02_knn/timestamp.txt"),
            "ada",
        ),
        (
            "submissions.zip",
            {
                "submissions.zip": empty(
                    "lovelaceada_101_9001_02_knn-1.ipynb", "anon_a1B2c_9003_x.ipynb"
                )
                | {"smithbob_LATE_102_9002_export.zip": OTTER_ZIP, "wucy_103_link.html": ""}
            },
            "lovelaceada_101 anon_a1B2c smithbob_102 wucy_103",
        ),
        (
            "ML-kNN-7.zip",
            {
                "ML-kNN-7.zip": empty(
                    "Ada_31_assignsubmission_file/bob.ipynb",
                    "Ada_32_assignsubmission_file_/02_knn.ipynb",
                    "Zoë_33_assignsubmission_file_02_knn.ipynb",
                )
            },
            "Ada_31 Ada_32 Zoë_33",
        ),
        (
            "export.zip",
            {
                "export.zip": {f"assignment_5_export/{GRADESCOPE_INDEX}": GRADESCOPE}
                | empty("assignment_5_export/submission_11/02_knn.ipynb")
            },
            "ada@example.edu 8",
        ),
        (
            "in",
            empty("in/submission_11/02_knn.ipynb", "in/submission_12/a.ipynb"),
            "submission_11 submission_12",
        ),
    ],
)
def test_the_layout_gives_the_student(tmp_path, root, files, students):
    assert [claim.person.label for claim in claims_in(tmp_path, root, files)] == students.split()


def problems(folder):
    found = {}
    for upload in find_uploads([folder], []):
        try:
            found[upload.name] = upload.problem or upload.read().decode()
        except CourseError as error:
            found[upload.name] = str(error)
    return found


def test_what_is_past_a_limit_is_refused_and_its_neighbours_are_not(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10**6)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 3 * 10**6)
    squeezed = io.BytesIO()
    with zipfile.ZipFile(squeezed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("squeezed", "x")
    write_files(
        tmp_path,
        {
            "large": "x" * (10**6 + 1),
            "bulk.zip": {
                "fine": "read",
                "huge": "x" * 10**7,
                "crowd.zip": empty(*map(str, range(1001))),
            },
            "bomb.zip": {str(n): "x" * 10**6 for n in range(9)},
            "deep.zip": {"2.zip": {"3.zip": {"shallow": "read", "4.zip": {"x": ""}}}},
            "cut.zip": as_bytes({"x": "x"})[:-9],
            "none.zip": {},
            "odd.zip": squeezed.getvalue(),
            "escape.zip": {"../../outside": "read", "/absolute": "read"},
        },
    )
    (tmp_path / "link").symlink_to(tmp_path / "large")
    os.mkfifo(tmp_path / "pipe")
    expected = {
        **dict.fromkeys(["fine", "shallow", "outside", "absolute"], "read"),
        **dict.fromkeys(["large", "huge"], "larger than"),
        "crowd.zip": "over 1,000 entries",
        "bomb.zip": "out of all proportion",
        "4.zip": "nested more than 3 deep",
        "cut.zip": "cut short",
        "none.zip": "empty",
        "squeezed": "unusual compression",
        "link": "is a link",
        "pipe": "not an ordinary file",
    }
    found = problems(tmp_path)
    assert found.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in found[name]] == []
    assert not list(tmp_path.parent.rglob("outside"))


def test_a_damaged_zip_never_ends_the_run(tmp_path):
    rng, whole = random.Random(0), as_bytes({"a.ipynb": "text " * 40, "b.zip": {"c.ipynb": "more"}})
    for number in range(400):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[rng.randrange(len(whole))] = rng.randrange(256)
        (tmp_path / f"{number}.zip").write_bytes(damaged)
    assert len({upload.path for upload in find_uploads([tmp_path], [])}) == 400
    assert problems(tmp_path)


ROSTER = "Student ID,First name,Last name,Email\n0042,Zoë,de la Peña,zoe@example.edu\n43,Bob,Wu,\n"


@pytest.mark.parametrize(
    "saved",
    [
        ROSTER.encode(),
        ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
        ("sep=;\n" + ROSTER.replace(",", ";")).encode(),
        ROSTER.replace(",", "\t").encode("utf-16"),
        (
            "Class list, autumn\n\n" + ROSTER.replace(",", " , ").replace("\n", ",,\r") + ",,,\n"
        ).encode(),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "roster.csv").write_bytes(saved)
    assert read_roster(tmp_path / "roster.csv").people == [
        Person("0042", "Zoë de la Peña", "zoe@example.edu", number="0042"),
        Person("43", "Bob Wu", number="43"),
    ]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("ada\nbob\n", "no row of headings"),
        ("id,name\n", "no students"),
        ("id,name\n1,Ada\n1,Bob\n", "lines 2 and 3"),
        ("id,name\n1.23457E+11,Ada\n", "line 2: a spreadsheet has rounded"),
        ("id,name\n1,Lovelace, Ada\n", "line 2: it has more cells"),
        ("id,name\n1,Ada\n2,Łukasz\n".encode("cp1250"), 'line 3: .* Save it again as "CSV UTF-8"'),
        (as_bytes({"xl/workbook.xml": ""}), "Save it as CSV"),
    ],
)
def test_a_faulty_roster_gets_the_cause(tmp_path, saved, message):
    write_files(tmp_path, {"roster.csv": saved})
    with pytest.raises(CourseError, match=message):
        read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("42.ipynb", "0042"),
        ("zoe/02_knn.ipynb", "0042"),
        ("section b/hw2 Zoe de la Pena final.ipynb", "0042"),
        ("delapeñazoë_555_9001_bob wu.ipynb", "0042"),
        ("Zoë de la Peña_9_assignsubmission_file/x.ipynb", "0042"),
        ("wubob_556_9002_x.ipynb", None),
        ("stranger.ipynb", None),
        ("zoe_final.ipynb", "0042"),
        ("Zoe Smith.ipynb", None),
        ("0042/hw_2026_1015_final.ipynb", "0042"),
        ("0042/trees_2026_1015_final.ipynb", "0042"),
    ],
)
def test_the_roster_finds_one_student_or_none(tmp_path, file, student):
    (tmp_path / "roster.csv").write_text(ROSTER + "44,Bob,Wu,\n", encoding="utf-8")
    (claim,) = claims_in(tmp_path, "in", empty(f"in/{file}"))
    roster = Roster(read_roster(tmp_path / "roster.csv").people)
    assert getattr(roster.find(claim)[0], "label", None) == student


def test_canvas_own_export_tells_namesakes_apart(tmp_path):
    (tmp_path / "roster.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section\n    Points Possible,,,,\n"
        '"Wu, Bob",101,s1,bwu1,A\n"Wu, Bob",102,s2,bwu2,A\n"Student, Test",9,,abc,A\n'
    )
    roster = read_roster(tmp_path / "roster.csv")
    assert [person.label for person in roster.people] == ["bwu1", "bwu2"]
    assert (
        Roster(roster.people).find(Claim(Person("wubob_102", "wubob", canvas_id="102")))[0].label
        == "bwu2"
    )


def test_a_short_utf8_roster_is_not_taken_for_another_encoding(tmp_path):
    (tmp_path / "roster.csv").write_text("Student ID,Name\n1,肚咳罕监\n2,Bob\n", encoding="utf-8")
    assert read_roster(tmp_path / "roster.csv").people[0].name == "肚咳罕监"
