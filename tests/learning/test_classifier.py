import numpy as np
import pyarrow as pa
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from verify import InputError, Omnipredictor, OmnipredictorClassifier

X, Y = load_breast_cancer(return_X_y=True)
NAMED = np.array(["malignant", "benign"])[Y]


@parametrize_with_checks([OmnipredictorClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_its_probabilities_are_the_omnipredictors_for_the_last_class():
    model = OmnipredictorClassifier(epsilon=0.02).fit(X, NAMED)
    assert model.classes_.tolist() == ["benign", "malignant"]
    assert (model.predict_proba(X)[:, 1] == Omnipredictor(epsilon=0.02).fit(X, 1 - Y).predict(X)).all()


@pytest.mark.parametrize(("scoring", "least"), [("roc_auc", 0.98), ("neg_brier_score", -0.03), ("accuracy", 0.96)])
def test_scores_that_need_a_classifier_work(scoring, least):
    assert cross_val_score(OmnipredictorClassifier(), X, Y, scoring=scoring).mean() > least


def test_it_keeps_and_checks_feature_names():
    frame = pa.table({"radius": X[:, 0], "texture": X[:, 1]})
    for model in (OmnipredictorClassifier().fit(frame, Y), Omnipredictor().fit(frame, Y)):
        assert model.feature_names_in_.tolist() == ["radius", "texture"]
        with pytest.raises(ValueError, match=r"feature names should match|has the columns"):
            model.predict(frame.select(["texture", "radius"]))


def test_more_classes_go_through_one_against_the_rest():
    x, y = load_iris(return_X_y=True)
    with pytest.raises(InputError, match="OneVsRestClassifier"):
        OmnipredictorClassifier().fit(x, y)
    assert OneVsRestClassifier(OmnipredictorClassifier()).fit(x, y).score(x, y) > 0.9


def test_a_masked_entry_is_missing():
    with pytest.raises(ValueError, match="NaN"):
        OmnipredictorClassifier().fit(np.ma.masked_greater(X, 4000), Y)
