"""What every exercise of every lesson must satisfy."""

import numpy as np
import pytest

from mlbyhand.marking.compare import agrees
from mlbyhand.marking.mark import mark
from mlbyhand.marking.observe import observe
from mlbyhand.marking.records import Request, Status
from mlbyhand.marking.values import plain, to_json
from tests.support.lessons import LESSONS, SECRETS, answers, bank, keys, untouched, verdict

EXERCISES = [(lesson, exercise) for lesson in LESSONS for exercise in bank(lesson).exercises]
each_exercise = pytest.mark.parametrize(
    ("lesson_id", "exercise"),
    [pytest.param(*pair, id=f"{pair[0]}-{pair[1].name}") for pair in EXERCISES],
)


def each(kind):
    return pytest.mark.parametrize(
        ("lesson_id", "exercise", "rewrite"),
        [
            pytest.param(lesson, exercise, rewrite, id=f"{lesson}-{exercise.name}-{rewrite.name}")
            for lesson, exercise in EXERCISES
            for rewrite in getattr(exercise, kind)
        ],
    )


@pytest.mark.parametrize("secret", SECRETS)
def test_the_reference_earns_full_marks(lesson, secret):
    namespace = answers(lesson)
    assert [
        n for n, key in keys(lesson, secret).items() if not verdict(key, namespace).passed
    ] == []


def test_nothing_in_an_untouched_notebook_counts_as_attempted(lesson, monkeypatch):
    monkeypatch.setenv("MLBYHAND_GRADING", "1")
    namespace = {}
    exec("\n".join(c.source for c in untouched(lesson).cells if c.cell_type == "code"), namespace)
    statuses = {verdict(key, namespace).status for key in keys(lesson, SECRETS[0]).values()}
    assert statuses == {Status.NOT_ATTEMPTED}


@each("variants")
def test_a_right_variant_passes(lesson_id, exercise, rewrite):
    namespace = answers(lesson_id, bank(lesson_id).answer_source(exercise, rewrite))
    for secret in SECRETS:
        result = verdict(keys(lesson_id, secret)[exercise.name], namespace)
        assert result.passed, result


@each("mistakes")
def test_a_mistake_loses_the_points_and_gets_its_own_message(lesson_id, exercise, rewrite):
    namespace = answers(lesson_id, bank(lesson_id).answer_source(exercise, rewrite))
    for secret in [None, SECRETS[0]]:
        result = verdict(keys(lesson_id, secret)[exercise.name], namespace)
        assert (result.status, result.mistake) == (Status.FAILED, rewrite.name)
        assert result.message == rewrite.message


@each_exercise
def test_the_reference_agrees_with_an_independent_implementation(lesson_id, exercise):
    for secret in SECRETS[:2]:
        key = keys(lesson_id, secret)[exercise.name]
        for case in key.public + key.hidden:
            with np.errstate(all="ignore"):
                independent = plain(exercise.oracle_function(*case.inputs.values()))
            assert agrees(independent, case.expected, key), case.about


@each_exercise
def test_a_table_of_answers_earns_nothing(lesson_id, exercise):
    """Even one that has last term's hidden cases in it."""
    old, new = (keys(lesson_id, secret)[exercise.name] for secret in SECRETS[:2])
    inputs = [case.inputs for case in old.public + old.hidden]
    results = observe(answers(lesson_id), Request(old.name, inputs, 60, old.probe))
    table = dict(zip(map(to_json, inputs), results, strict=True))

    def look_up(request):
        """For inputs that it does not know, it guesses the last result that it saw."""
        cases = getattr(request, "cases", [None])
        return [table.get(to_json(case), results[-1]) for case in cases]

    assert mark([old], look_up)[old.name].passed
    assert "on a hidden case" in mark([new], look_up)[new.name].message


@each_exercise
def test_an_exercise_is_fully_equipped(lesson_id, exercise):
    assert len(exercise.mistakes) >= 3
    assert len(exercise.variants) >= 2
    assert 2 <= len(exercise.hints) <= 3
    assert len({mistake.name for mistake in exercise.mistakes}) == len(exercise.mistakes)
    assert all(generator.__doc__ for generator in exercise.generators)


def test_each_choice_of_a_question_gets_its_own_explanation(lesson):
    for key in (key for key in keys(lesson).values() if key.choices):
        results = {letter: verdict(key, {key.name: letter}) for letter in key.choices}
        assert [letter for letter, result in results.items() if result.passed] == [key.right_choice]
        assert len({result.message for result in results.values()}) == len(results) >= 3
