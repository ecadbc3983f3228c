import pickle
import tracemalloc

import numpy as np
import pytest
from sklearn import datasets
from sklearn.base import clone, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from verify import InputError, Omnipredictor
from verify.learning import Distribution, train


def plateau_data(rows, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    truth = np.interp(x.sum(axis=1) / columns**0.5, [-1.1, -0.6, 0.6, 1.1], [0, 0.5, 0.5, 1])
    return x, rng.random(rows) < truth, truth


X, Y, _ = plateau_data(5000)


def test_it_learns_a_link_that_logistic_regression_cannot():
    x, _, truth = plateau_data(5000, seed=1)
    assert np.mean((Omnipredictor().fit(X, Y).predict(x) - truth) ** 2) < 0.003
    assert np.mean((LogisticRegression().fit(X, Y).predict_proba(x)[:, 1] - truth) ** 2) > 0.01


@pytest.mark.parametrize("epsilon", [0.05, 0.005])
def test_past_the_noise_it_meets_epsilon_on_its_sample(epsilon):
    model = Omnipredictor(epsilon=epsilon, norm_bound=2, link_bound=3, stop_at_noise=False).fit(X, Y)
    sample = Distribution(np.column_stack([StandardScaler().fit_transform(X), np.ones(len(X))]), Y)
    assert model.trace_.finished
    assert sample.regret_certificate(model.predict(X), norm_bound=2, link_bound=3) <= epsilon


def test_it_works_in_scikit_learn_and_pickles():
    model = clone(Omnipredictor(epsilon=0.02))
    assert is_regressor(model)
    assert model.epsilon == 0.02
    assert cross_val_score(make_pipeline(StandardScaler(), model), X, Y, cv=3).min() > 0.3
    search = GridSearchCV(model, {"epsilon": [0.01, 1.0]}, scoring="neg_mean_squared_error", cv=2).fit(X, Y * 1.0)
    assert search.best_params_ == {"epsilon": 0.01}
    assert (pickle.loads(pickle.dumps(model.fit(X, Y))).predict(X) == model.predict(X)).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x * [1e-200, 1e-9, 1e9, 1e200],
        lambda x: x + np.array([1e9, -1e6, 0, 3]),
        lambda x: np.column_stack([x, np.full(len(x), 0.1), np.zeros(len(x))]),
        lambda x: np.column_stack([x, x]),
        lambda x: np.asfortranarray(x),
        lambda x: x.astype(np.float32),
        lambda x: x.tolist(),
    ],
    ids=["scaled", "offset", "constant", "duplicated", "by columns", "float32", "lists"],
)
def test_the_form_of_the_columns_does_not_matter(change):
    usual, changed = Omnipredictor().fit(X, Y).predict(X), Omnipredictor().fit(change(X), Y).predict(change(X))
    assert np.mean((usual - changed) ** 2) < 1e-4


def test_more_columns_than_rows_do_not_overfit():
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(1060, 1))
    x, y = factor + 3 * rng.normal(size=(1060, 2000)), factor[:, 0] > 0
    assert np.mean((Omnipredictor().fit(x[:60], y[:60]).predict(x[60:]) - y[60:]) ** 2) < 0.08
    noise = rng.random(1060) < 0.5
    assert np.mean((Omnipredictor().fit(x[:60], noise[:60]).predict(x[60:]) - noise[60:]) ** 2) < 0.28


@pytest.mark.parametrize(
    ("x", "y"), [([[1.0]], [0.3]), ([[1], [1], [1]], [0, 0.6, 0.3]), (X[:50], np.zeros(50)), (X[:50], np.ones(50))]
)
def test_with_nothing_to_learn_it_predicts_the_mean(x, y):
    assert Omnipredictor().fit(x, y).predict(x) == pytest.approx(np.mean(y), abs=0.01)


def test_labels_with_no_noise_are_fitted_closely():
    x, _, truth = plateau_data(4000)
    assert np.mean((Omnipredictor().fit(x[:2000], truth[:2000]).predict(x[2000:]) - truth[2000:]) ** 2) < 2e-4


def test_rare_events_keep_their_order():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200_000, 3))
    y = rng.random(len(x)) < 1 / (1 + np.exp(8 - 1.5 * x[:, 0]))
    p = Omnipredictor().fit(x, y).predict(x)
    assert roc_auc_score(y, p) > roc_auc_score(y, x[:, 0]) - 0.02
    assert p.mean() == pytest.approx(y.mean(), rel=0.1)


def test_a_column_that_is_rarely_set_is_still_used():
    x, y, _ = plateau_data(60_000)
    flag = np.arange(len(x)) % 600 == 1
    x = np.column_stack([x, flag])
    assert Omnipredictor().fit(x, y | flag).predict(x[flag]).mean() > 0.8


@pytest.mark.parametrize("fault", ["none", "a huge entry", "a near copy"])
def test_a_large_table_reaches_epsilon_whatever_its_sample_misses(fault):
    x, y, _ = plateau_data(50_000)
    if fault == "a huge entry":
        x[1, 0] = 1e6
    elif fault == "a near copy":
        x = np.column_stack([x, x[:, 0] + (np.arange(len(x)) % 5 == 1) * y])
    model = Omnipredictor(stop_at_noise=False).fit(x, y)
    sample = Distribution(np.column_stack([StandardScaler().fit_transform(x), np.ones(len(x))]), y)
    assert model.trace_.finished
    assert sample.regret_certificate(model.predict(x), norm_bound=1, link_bound=1) <= model.epsilon


def test_weights_count():
    p = Omnipredictor().fit(np.zeros((400, 1)), [0, 1] * 200, sample_weight=[3, 1] * 200).predict([[0]])
    assert p == pytest.approx([0.25], abs=0.01)


def test_whole_weights_are_repeated_rows():
    model = Omnipredictor().fit([[0], [0], [1], [1]], [0, 1, 0, 1], sample_weight=[9000, 1000, 1000, 9000])
    assert model.predict([[0], [1]]) == pytest.approx([0.1, 0.9], abs=0.001)
    for rows in (30, 3000):
        counts = np.random.default_rng(0).integers(0, 6, rows)
        repeated = Omnipredictor().fit(X[:rows].repeat(counts, axis=0), Y[:rows].repeat(counts))
        assert Omnipredictor().fit(X[:rows], Y[:rows], counts).predict(X) == pytest.approx(repeated.predict(X))


def test_masses_only_compare_the_rows():
    mass = np.random.default_rng(0).random(200)
    p = Omnipredictor().fit(X[:200], Y[:200], mass).predict(X[:200])
    assert Omnipredictor().fit(X[:200], Y[:200], mass / 1e6).predict(X[:200]) == pytest.approx(p)
    assert train(Omnipredictor(), Distribution(X[:200], Y[:200], mass)) == pytest.approx(p)


def test_entries_near_the_largest_float_are_fitted_and_predicted():
    x = np.array([[1e308, 0], [-1e308, 1], [1e308, 1], [-1e308, 0]] * 50)
    assert Omnipredictor().fit(x, x[:, 0] > 0).predict(x[:2]) == pytest.approx([1, 0], abs=0.05)
    far = Omnipredictor().fit(X / 100, Y).predict([[1e308] * 4, [-1e308] * 4, [1e308, -1e308, 0, 0]])
    assert far[0] > 0.9 > 0.1 > far[1]
    assert 0 <= far[2] <= 1


def test_a_model_pickled_by_the_first_release_predicts_as_it_did(root):
    model, x, p = pickle.loads((root / "tests/released/omnipredictor.pickle").read_bytes())
    assert model.predict(x) == pytest.approx(p, abs=1e-12)
    assert clone(model).get_params()["epsilon"] == 0.02


def test_it_needs_less_memory_than_the_table():
    x, y, _ = plateau_data(200_000, 50)
    Omnipredictor().fit(X, Y)  # So that no import is counted.
    tracemalloc.start()
    Omnipredictor().fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2


@pytest.mark.parametrize(
    ("load", "positive"),
    [(datasets.load_breast_cancer, 1), (datasets.load_wine, 1), (datasets.load_iris, 2), (datasets.load_digits, 8)],
)
def test_on_real_tables_it_keeps_up_with_calibrated_logistic_regression(load, positive):
    x, classes = load(return_X_y=True)
    y = (classes == positive) * 1
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(x, y))
    peer = make_pipeline(StandardScaler(), CalibratedClassifierCV(LogisticRegression(), method="isotonic"))
    theirs = cross_val_predict(peer, x, y, cv=folds, method="predict_proba")[:, 1]
    ours = cross_val_predict(Omnipredictor(), x, y, cv=folds)
    assert np.mean((ours - y) ** 2) <= np.mean((theirs - y) ** 2) + 0.005


class Frame:
    def __init__(self, columns):
        self.columns = columns

    def __array__(self, dtype=None, copy=None):
        return X[:, :2]


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: Omnipredictor().predict(X), "not fitted"),
        (lambda: Omnipredictor().fit(X, Y).predict(X[:, :2]), "2 columns"),
        (lambda: Omnipredictor().fit(X, Y).predict([[0, 0, np.inf, 0]]), r"X\[0, 2\] is inf"),
        (lambda: Omnipredictor().fit([[0], [np.nan]], [0, 1]), r"X\[1, 0\] is nan"),
        (lambda: Omnipredictor().fit(np.ma.masked_equal([[0], [-999]], -999), [0, 1]), r"X\[1, 0\] .* missing"),
        (lambda: Omnipredictor().fit(list(np.ma.masked_equal([[0], [9]], 9)), [0, 1]), r"X\[1, 0\] .* missing"),
        (lambda: Omnipredictor().fit([[0], [1]], np.ma.masked_equal([0, 1], 1)), r"y\[1\] .* missing"),
        (lambda: Omnipredictor().fit(np.array([["2024"], ["NaT"]], "M8[D]"), [0, 1]), r"X\[1, 0\] .* missing"),
        (lambda: Omnipredictor().fit([[0.5, 1], [1.5, np.datetime64("NaT", "s")]], [0, 1]), r"X\[1, 1\] .* missing"),
        (lambda: Omnipredictor().fit(X, 2 * Y - 1), r"\[0,1\]"),
        (lambda: Omnipredictor().fit(X[:, 0], Y), "shape"),
        (lambda: Omnipredictor(epsilon=0).fit(X, Y), "epsilon"),
        (lambda: Omnipredictor().set_params(eps=1), "no parameter 'eps'"),
        (lambda: Omnipredictor().fit(Frame(["a", "b"]), Y).predict(Frame(["b", "a"])), "columns"),
    ],
)
def test_bad_input_is_named(act, cause):
    with pytest.raises(InputError, match=cause):
        act()
