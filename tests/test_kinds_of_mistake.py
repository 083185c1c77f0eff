"""A mistake is named in all its usual forms, not only in the one that its bank records."""

import pytest

from mlbyhand.authoring.bank import Rewrite
from tests.support.lessons import answers, bank, keys, verdict

PADDED_TABLES = [("obs].T)", "obs].T + TINY)"), ("log(A)", "log(A + TINY)")]
PADDED = {
    ("20_bayesian_networks", "enumerate_posterior"): [("+ mass[1]", "+ mass[1] + TINY")],
    ("20_bayesian_networks", "likelihood_weighting"): [("np.sum(worth)", "(np.sum(worth) + TINY)")],
    ("21_hmm", "path_log_probability"): [("1:]])", "1:]] + TINY)"), ("obs])", "obs] + TINY)")],
    ("21_hmm", "hmm_forward"): PADDED_TABLES,
    ("21_hmm", "hmm_backward"): PADDED_TABLES,
    ("21_hmm", "viterbi"): PADDED_TABLES,
    ("26_autoencoders", "fine_tuning_loss"): [
        ("np.mean(log_totals - ", "-np.mean(np.log(TINY + np.exp(-log_totals + "),
        ("y)), y])", "y)), y])))"),
    ],
    ("27_language_models", "perplexity"): [("(chances)\n", "(chances) + TINY\n")],
    ("27_language_models", "apply_temperature"): [("p / np.max(p)", "p / np.max(p) + TINY")],
    ("29_transformers", "next_token_loss"): [
        ("np.mean(", "-np.mean(np.log(TINY + np.exp(-"),
        ("- of_wanted)", "+ of_wanted)))"),
    ],
    ("30_rlhf", "preference_loss"): [
        ("np.logaddexp(0, -reward_gaps)", "-np.log(TINY + 1 / (1 + np.exp(-reward_gaps)))")
    ],
}


def verdict_on_edits(lesson, name, edits, *definitions):
    source = bank(lesson).answer_source(bank(lesson).items[name], Rewrite("", edits=edits))
    return verdict(keys(lesson)[name], answers(lesson, source, *definitions))


@pytest.mark.parametrize("tiny", [1e-4, 1e-5, 1e-6, 3e-8, 1e-10, 2.2e-16, 1e-30])
@pytest.mark.parametrize(("lesson_id", "name"), PADDED)
def test_a_small_number_added_for_safety_is_named_whatever_its_size(lesson_id, name, tiny):
    result = verdict_on_edits(lesson_id, name, PADDED[lesson_id, name], f"TINY = {tiny}")
    assert result.mistake.startswith(("padded", "capped", "zeros_revived")), result


def test_clipped_gaps_are_named_as_a_cap():
    edit = ("r_chosen - r_rejected", "np.clip(r_chosen - r_rejected, -500, 500)")
    assert verdict_on_edits("30_rlhf", "preference_loss", [edit]).mistake == "capped"
