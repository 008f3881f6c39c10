"""Learning from the stored counts: classifiers, and the baseline that an encoder must beat."""

from typing import Literal

Model = Literal["svm", "bayes", "logistic", "tree", "forest"]

#: By how much an encoder's AUROC must exceed the better of its two controls.
MARGIN = 0.10
