"""scikit-learn's models, and what each says of a document beyond its label."""

# mypy: disable-error-code="import-untyped"

import warnings
from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import log_softmax, softmax

from engine.counts import Floats, Ints
from engine.errors import InputError, MissingExtraError
from engine.learning import Model
from engine.similarity.vectors import Matrix

try:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC
    from sklearn.tree import DecisionTreeClassifier
except ImportError:
    raise MissingExtraError("classify", "learn") from None

# Rows have unit length, so one amount of regularisation suits short and long texts alike.
_ESTIMATORS: dict[Model, Callable[[], Any]] = {
    "svm": lambda: LinearSVC(C=0.5, tol=0.1, dual=True, random_state=0),
    "bayes": lambda: MultinomialNB(alpha=0.1),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "tree": lambda: DecisionTreeClassifier(random_state=0),
    "forest": lambda: RandomForestClassifier(n_jobs=-1, random_state=0),
}
# Weighing the data is the same as C=10, which scikit-learn spells otherwise from 1.10 on.
_LOGISTIC_WEIGHT = 10
#: For margins when there are too few documents to measure it.
DEFAULT_SHARPNESS = 2.0


def require_model(model: Model) -> None:
    if model not in get_args(Model):
        raise InputError(f"model cannot be {model!r}; choose from {', '.join(get_args(Model))}")


def fit(model: Model, matrix: Matrix, classes: Ints, weights: Ints) -> Any:
    weights = weights * _LOGISTIC_WEIGHT if model == "logistic" else weights
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return _ESTIMATORS[model]().fit(matrix, classes, sample_weight=weights)


def margins(svm: Any, matrix: Matrix) -> Floats:
    """A column for each class, also where there are only two."""
    found: Floats = svm.decision_function(matrix)
    return found if found.ndim == 2 else np.column_stack([-found, found])


def sharpness(held_out: Floats, classes: Ints) -> float:
    """The factor that makes the softmax of held-out margins fit how often they were right.

    That is temperature scaling. The targets are Platt's, so that no errors is not certainty.
    """
    rows, width = held_out.shape
    targets = np.full((rows, width), 1 / (rows + 2) / (width - 1))
    targets[np.arange(rows), classes] = 1 - 1 / (rows + 2)

    def loss(factor: float) -> float:
        return -float((targets * log_softmax(factor * held_out, axis=1)).sum())

    return float(minimize_scalar(loss, bounds=(0.1, 30), method="bounded").x)


def probabilities(estimator: Any, matrix: Matrix, factor: float) -> Floats:
    if isinstance(estimator, LinearSVC):
        return softmax(factor * margins(estimator, matrix), axis=1)
    found: Floats = estimator.predict_proba(matrix)
    return found


def evidence(estimator: Any, matrix: Matrix, chosen: Ints, runners_up: Ints) -> Matrix:
    """For each term of each row, how far it speaks for the row's chosen class."""
    if isinstance(estimator, DecisionTreeClassifier | RandomForestClassifier):
        trees = getattr(estimator, "estimators_", [estimator])
        gains = sum((_gains(tree, matrix, chosen) for tree in trees), csr_matrix(matrix.shape))
        return csr_matrix(gains.multiply(matrix.sign()))
    is_bayes = isinstance(estimator, MultinomialNB)
    weights = estimator.feature_log_prob_ if is_bayes else estimator.coef_
    if len(weights) == 1:
        weights = np.vstack([-weights, weights])
    sizes, terms = np.diff(matrix.indptr), matrix.indices
    leads = weights[chosen.repeat(sizes), terms] - weights[runners_up.repeat(sizes), terms]
    return csr_matrix((matrix.data * leads, terms, matrix.indptr), shape=matrix.shape)


def _gains(tree: Any, matrix: Matrix, chosen: Ints) -> Matrix:
    """Each step down the tree credits the term it tested with the rise in the class's share."""
    paths = tree.decision_path(matrix).tocoo()
    steps = (paths.row[1:] == paths.row[:-1]).nonzero()[0]
    rows, parents, children = paths.row[steps], paths.col[steps], paths.col[steps + 1]
    shares = tree.tree_.value[:, 0]
    rises = shares[children, chosen[rows]] - shares[parents, chosen[rows]]
    return csr_matrix((rises, (rows, tree.tree_.feature[parents])), shape=matrix.shape)
