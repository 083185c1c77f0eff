"""The rule for libraries, on real borrowed answers and fair steps in lessons 0 to 15."""

import pytest

from tests.support.lessons import LESSONS, answers, bank, keys, verdict

# The exercise, an import, and a right answer in the exercise's own parameters.
BORROWED = [
    ("error_rate", "from sklearn import metrics", "1 - metrics.accuracy_score(y_true, y_pred)"),
    ("majority_vote", "import statistics", "statistics.mode(labels)"),
    ("nearest_prototype", "import scipy.spatial", "scipy.spatial.KDTree(prototypes).query(X)[1]"),
    ("entropy", "from scipy import stats", "stats.entropy(np.bincount(y), base=2)"),
    ("pairwise_distances", "from scipy.spatial.distance import cdist", "cdist(A, B)"),
    (
        "standardize",
        "from sklearn.preprocessing import StandardScaler",
        "[StandardScaler().fit(X_train).transform(X) for X in (X_train, X_other)]",
    ),
    ("fit_line", "", "np.polyfit(x, y, 1)[::-1]"),
    ("fit_line", "", "np.polynomial.Polynomial.fit(x, y, 1).convert().coef"),
    ("fit_least_squares", "", "np.linalg.lstsq(X, y)[0]"),
    ("squared_error_gradient", "import autograd", "autograd.grad(mean_squared_error)(w, X, y)"),
    ("r_squared", "from sklearn.metrics import r2_score", "r2_score(y, predictions)"),
    (
        "gaussian_log_likelihood",
        "from scipy.stats import norm",
        "norm.logpdf(x, mean, variance**0.5).sum()",
    ),
    ("sigmoid", "from scipy.special import expit", "expit(z)"),
    ("class_log_probabilities", "from scipy import special", "special.log_softmax(X @ W, 1)"),
]
FAIR = [
    ("majority_vote", "from collections import Counter", "Counter(labels).most_common(1)[0][0]"),
    (
        "nearest_prototype",
        "from scipy.spatial.distance import cdist",
        "cdist(X, prototypes).argmin(axis=1)",
    ),
    (
        "knn_predict",
        "from sklearn.neighbors import NearestNeighbors",
        "[np.bincount(y_train[near]).argmax() for near in "
        "NearestNeighbors(n_neighbors=k).fit(X_train).kneighbors(X_query)[1]]",
    ),
    ("fit_least_squares", "import scipy.linalg", "scipy.linalg.solve(X.T @ X, X.T @ y)"),
    ("logistic_gradient", "from scipy.special import expit", "(expit(X @ w) - y) @ X / len(y)"),
    (
        "class_log_probabilities",
        "from scipy.special import logsumexp",
        "X @ W - logsumexp(X @ W, axis=1, keepdims=True)",
    ),
]


def verdict_on_expression(name, imports, expression):
    lesson = next(lesson for lesson in LESSONS if name in bank(lesson).items)
    heading = bank(lesson).reference.definition(name).splitlines()[0]
    source = f"{imports}\n{heading}\n    return {expression}"
    return verdict(keys(lesson)[name], answers(lesson, source))


@pytest.mark.parametrize(("name", "imports", "expression"), BORROWED)
def test_a_borrowed_answer_fails(name, imports, expression):
    result = verdict_on_expression(name, imports, expression)
    assert (result.passed, result.mistake) == (False, "borrowed")


@pytest.mark.parametrize(("name", "imports", "expression"), FAIR)
def test_a_library_may_do_a_step(name, imports, expression):
    result = verdict_on_expression(name, imports, expression)
    assert result.passed, result
