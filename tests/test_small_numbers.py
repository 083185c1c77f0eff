"""A small number that is added for safety is named, whatever its size."""

import pytest

from mlbyhand.authoring.bank import Rewrite
from tests.support.lessons import answers, bank, keys, verdict

PADDED = [
    ("09_mle_and_map", "bernoulli_log_likelihood", "clipped"),
    ("10_naive_bayes", "text_log_posterior", "padded"),
    ("11_logistic_regression", "logistic_loss", "padded"),
    ("11_logistic_regression", "class_log_probabilities", "padded"),
    ("11_logistic_regression", "softmax_loss_and_gradient", "padded"),
    ("13_backpropagation", "cross_entropy", "clipped"),
    ("20_bayesian_networks", "enumerate_posterior", "padded_denominator"),
    ("20_bayesian_networks", "likelihood_weighting", "padded_denominator"),
    ("21_hmm", "path_log_probability", "padded_rare_words"),
    ("21_hmm", "hmm_forward", "padded_rare_words"),
    ("21_hmm", "hmm_backward", "padded_rare_words"),
    ("21_hmm", "viterbi", "padded_emissions"),
    ("26_autoencoders", "fine_tuning_loss", "padded_probability"),
    ("27_language_models", "perplexity", "padded_probabilities"),
    ("27_language_models", "apply_temperature", "zeros_revived"),
    ("29_transformers", "next_token_loss", "padded_probability"),
    ("30_rlhf", "preference_loss", "capped"),
]
SIZES = [1e-4, 1e-5, 1e-6, 1.2e-7, 3e-8, 1e-10, 2.2e-16, 1e-20]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("lesson_id", "name", "mistake"), PADDED)
def test_a_padded_logarithm_is_named(lesson_id, name, mistake, size):
    exercise = bank(lesson_id).items[name]
    known = next(each for each in exercise.mistakes if each.name == mistake)
    edits = tuple((old, new.replace("1e-12", repr(size))) for old, new in known.edits)
    assert edits != known.edits
    source = bank(lesson_id).answer_source(exercise, Rewrite("", edits=edits))
    assert verdict(keys(lesson_id)[name], answers(lesson_id, source)).message == known.message


@pytest.mark.parametrize("size", SIZES[1:-1])
def test_clipping_is_named_as_padding_is(size):
    source = f"""
def logistic_loss(w, X, y):
    p = np.clip(sigmoid(X @ w), {size}, 1 - {size})
    return -np.mean(np.log(np.where(y == 1, p, 1 - p)))
"""
    lesson = "11_logistic_regression"
    assert verdict(keys(lesson)["logistic_loss"], answers(lesson, source)).mistake == "padded"


def test_clipped_gaps_are_named_as_a_cap():
    source = """
def preference_loss(r_chosen, r_rejected):
    return np.mean(np.log1p(np.exp(np.clip(r_rejected - r_chosen, -500, 500))))
"""
    assert (
        verdict(keys("30_rlhf")["preference_loss"], answers("30_rlhf", source)).mistake == "capped"
    )
