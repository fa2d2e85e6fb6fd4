import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import wekabridge as wb


@pytest.mark.parametrize("seed", range(4))
def test_iris_reaches_the_usual_optimum(real_data, seed):
    found = wb.fit_mixture(real_data / "weka/iris.arff", 3, label="class", seed=seed)
    assert (sorted(found.sizes), round(found.log_likelihood, 1), round(found.nmi, 4)) == (
        [45, 50, 55],
        -181.0,
        0.8997,
    )


def test_the_reported_parameters_give_the_reported_likelihood():
    frame = wb.read_arff("arff/boxes.arff").to_pandas()[["width", "height"]] * [1000, 0.001]
    found = wb.fit_mixture(frame, 3, restarts=8)
    parts = zip(
        found.priors,
        found.means / [1000, 0.001],
        found.covariances / np.outer([1000, 0.001], [1000, 0.001]),
        strict=True,
    )
    density = sum(
        prior * multivariate_normal(mean, covariance).pdf(frame / [1000, 0.001]) for prior, mean, covariance in parts
    )
    assert found.log_likelihood == pytest.approx(np.log(density).sum())
    assert np.array_equal(found.labels, wb.fit_mixture(frame, 3, restarts=8).labels)


def test_nmi_uses_the_geometric_mean_on_unbalanced_clusters():
    points = np.random.default_rng(0).normal(size=100) + np.repeat([0, 30], [90, 10])
    classes = list("ab" * 45 + "c" * 10)
    found = wb.fit_mixture(pd.DataFrame({"x": points, "class": classes}), 2, label="class")

    def entropy(values):
        return -sum(count / 100 * math.log(count / 100) for count in Counter(values).values())

    shared = entropy(classes) + entropy(found.labels) - entropy(zip(classes, found.labels, strict=True))
    assert found.sizes.tolist() == [90, 10]
    assert found.nmi == pytest.approx(shared / math.sqrt(entropy(classes) * entropy(found.labels)))


def test_choosing_by_nmi_never_gives_a_lower_one():
    runs = [
        wb.fit_mixture("arff/boxes.arff", 4, label="class", restarts=6, choose_by=by) for by in ("likelihood", "nmi")
    ]
    assert runs[1].nmi >= runs[0].nmi
    assert runs[0].log_likelihood >= runs[1].log_likelihood


@pytest.mark.parametrize(
    ("points", "k", "problem"),
    [
        ([1.0, 2.0], 3, "more than the 2"),
        ([1.0, np.nan, 3.0], 1, "row 2"),
        ([1.0, 1.0, 1.0, 2.0, 2.0], 2, "collapsed"),
    ],
)
def test_bad_input_gets_a_clear_error(points, k, problem):
    with pytest.raises(wb.InputError, match=problem):
        wb.fit_mixture(pd.DataFrame({"x": points}), k)
