"""What classifying and the baseline return. Importing this loads no numpy."""

from dataclasses import dataclass
from typing import TypeAlias

Label: TypeAlias = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Prediction:
    id: str
    label: Label
    #: An estimate of the chance that the label is right.
    confidence: float
    #: The words of the document that spoke most for the label, strongest first.
    words: list[str]
    #: The label that the document came with, if any.
    actual: Label | None = None


@dataclass(frozen=True, slots=True)
class Classification:
    #: Empty for a cross-validation.
    predictions: list[Prediction]
    #: How many documents had a label to compare with. If none, the rest is None or empty.
    judged: int = 0
    accuracy: float | None = None
    #: The accuracy of always answering with the commonest label among those learned from.
    majority: float | None = None
    #: By actual label, then by predicted label, the number of documents.
    confusion: dict[str, dict[str, int]] | None = None
    #: How many of the judged documents the model had learned from, which flatters it.
    seen: int = 0
    folds: int | None = None


@dataclass(frozen=True, slots=True)
class Baseline:
    #: For `bag_of_words`, `tfidf`, `semantic` if the collection has vectors, and each score column.
    auroc: dict[str, float]
    validated: bool
    #: The keys in `auroc` of the encoder on trial and of its untrained control.
    encoder: str | None
    untrained: str | None
    #: The encoder's AUROC less the better of the bag of words and the control.
    lead: float | None
    margin: float
    same: int
    different: int
