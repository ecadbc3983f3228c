"""The omnipredictor as a scikit-learn classifier. This module imports scikit-learn, so import it only when needed."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from verify.errors import InputError
from verify.learning.arrays import Array, missing_as_nan
from verify.learning.omnipredictor import Omnipredictor, Parameters


class OmnipredictorClassifier(ClassifierMixin, BaseEstimator, Parameters):  # type: ignore[misc]
    """A classifier of two classes, whose probabilities are calibrated and multiaccurate on its training sample.

    It takes the parameters of `Omnipredictor`. After a fit, `omnipredictor_` is the model of `classes_[1]`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        x, labels = validate_data(self, missing_as_nan(X), missing_as_nan(y))
        check_classification_targets(labels)
        classes, is_second = np.unique(labels, return_inverse=True)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"{len(classes)} classes: wrap it in OneVsRestClassifier"
            raise InputError(f"Only binary classification is supported. y has {found}")
        self.omnipredictor_ = Omnipredictor(**asdict(self)).fit(x, is_second, sample_weight)
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "omnipredictor_")
        p = self.omnipredictor_.predict(validate_data(self, missing_as_nan(X), reset=False))
        return np.column_stack([1 - p, p])

    def predict(self, X: ArrayLike) -> Array:
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
