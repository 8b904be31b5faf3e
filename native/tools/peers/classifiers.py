"""Record what scikit-learn computes, for the tests of shared/selm/game to compare with.

Usage: python native/tools/peers/classifiers.py shared/selm/game/internal/peer/testdata/sklearn.json

The data come from integer formulas that shared/selm/game/internal/peer repeats.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy.special import logit
from scipy.stats import loguniform
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_selection import mutual_info_classif
from sklearn.model_selection import GridSearchCV, ParameterSampler
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int64]
Formula: TypeAlias = Callable[[Iterator[int], int], list[int]]

QUERIES = 100
SPACE = {"C": loguniform(1e-3, 10), "gamma": loguniform(1e-4, 1e-3), "kernel": ["rbf", "linear", "sigmoid", "poly"]}
SETTINGS = list(ParameterSampler(SPACE, 100, random_state=42))


def noise() -> Iterator[int]:
    """Yield bell-shaped integers within ±8190."""
    state = 1
    while True:
        total = -8190
        for _ in range(4):
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            total += state >> 52
        yield total


def rings(draws: Iterator[int], label: int) -> list[int]:
    """Put one class around the other, with a constant column and a redundant one."""
    x, y = next(draws) * (1 + 2 * label), next(draws) * (1 + 2 * label)
    return [x, y, 4096, x + y, next(draws) + 1500 * label, 3 * next(draws) + 100_000]


def wide(draws: Iterator[int], label: int) -> list[int]:
    """Give more columns than there are rows, with classes that differ in scale and a little in place."""
    return [next(draws) * (16 + label) + (30_000 * label if j % 40 == 0 else 0) for j in range(600)]


def blur(draws: Iterator[int], label: int) -> list[int]:
    """Give classes that overlap in every summary feature."""
    return [next(draws) * (300 + 90 * label) + next(draws) + 150_000 * label for _ in range(24)]


def data(formula: Formula, n: int) -> tuple[Floats, Labels]:
    """Return the first n rows of a data set, and their labels."""
    draws, labels = noise(), [i * 7 % 15 // 8 for i in range(n)]
    return np.array([formula(draws, label) for label in labels]) * 2.0**-34, np.array(labels)


def short(values: Floats) -> list[float]:
    """Round to five digits, to keep the record small."""
    return [float(f"{v:.5g}") for v in values]


def network(units: int, *, shuffle: bool) -> MLPClassifier:
    """Return the nearest network to the paper's: scikit-learn has neither dropout nor AdamW's decay."""
    return MLPClassifier(
        (units,), alpha=0, batch_size=32, learning_rate_init=3e-4, max_iter=10_000, shuffle=shuffle, random_state=42
    )


def steps(x: Floats, y: Labels, queries: Floats) -> Floats:
    """Return the scores of 16 units after five epochs in row order, from weights that Go can repeat."""
    net = network(16, shuffle=False).partial_fit(x, y, classes=[0, 1])
    draws = noise()
    for tensor in (*net.coefs_, *net.intercepts_):
        tensor.flat = [next(draws) / 2**15 for _ in range(tensor.size)]
    del net._optimizer  # It holds the moments of the epoch that gave the tensors their shapes.
    for _ in range(5):
        net.partial_fit(x, y)
    return np.asarray(logit(net.predict_proba(queries)[:, 1]))


def case(formula: Formula, n: int) -> dict[str, object]:
    """Train every classifier on n rows, and score the rows that follow."""
    raw, labels = data(formula, n + QUERIES)
    scaled = StandardScaler().fit(raw[:n]).transform(raw)
    x, y, queries = scaled[:n], labels[:n], scaled[n:]
    knn = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [5, 25, 100]}).fit(raw[:n], y)
    svm = GridSearchCV(SVC(), [{name: [value] for name, value in s.items()} for s in SETTINGS]).fit(x, y)
    # The winner, and for each kernel the setting that leans on it most.
    by_strength = sorted(range(len(SETTINGS)), key=lambda i: SETTINGS[i]["C"] * SETTINGS[i]["gamma"])
    fits = {int(svm.best_index_), *{SETTINGS[i]["kernel"]: i for i in by_strength}.values()}
    mlp = network(256, shuffle=True).set_params(n_iter_no_change=5, tol=1e-3).fit(x, y)
    return {
        "name": formula.__name__,
        "train": n,
        "queries": QUERIES,
        "knn": short(knn.predict_proba(raw[n:])[:, 1] - 0.5),
        "lda": short(LinearDiscriminantAnalysis().fit(x, y).decision_function(queries)),
        "svm": {i: short(SVC(**SETTINGS[i]).fit(x, y).decision_function(queries)) for i in sorted(fits)},
        "svmAccuracies": short(svm.cv_results_["mean_test_score"]),
        "boost": short(GradientBoostingClassifier(random_state=42).fit(x, y).decision_function(queries)),
        "network": short(logit(mlp.predict_proba(queries)[:, 1])),
        "steps": short(steps(x, y, queries)),
    }


def information() -> Floats:
    """Return each summary feature's mutual information with the label, in nats."""
    x, y = data(blur, 300)
    features = [np.abs(x).sum(1), np.linalg.norm(x, axis=1), x.max(1), x.mean(1), x.min(1), x.std(1)]
    return np.asarray(mutual_info_classif(np.column_stack(features), y, n_neighbors=3, random_state=42))


def main(path: Path) -> None:
    """Write the record."""
    record = {
        "sklearn": sklearn.__version__,
        "settings": SETTINGS,
        "cases": [case(rings, 303), case(wide, 132), case(blur, 200)],
        "information": short(information()),
    }
    path.write_text(json.dumps(record, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
