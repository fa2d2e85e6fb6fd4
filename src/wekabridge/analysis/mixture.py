"""EM clustering with full covariances. scikit-learn iterates; the starts and the choice among them are here."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.display.tables import text_table
from wekabridge.display.words import printable
from wekabridge.errors import InputError, excerpt, import_extra, require_choice, require_whole
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import NOMINAL, NUMERIC
from wekabridge.storage.tables import decoded_column, stored_column

COLLAPSED_RIDGES = 20  # a variance within this many ridges of zero is held up by the ridge alone


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """Clusters are ordered by their means. `nmi` is None without a label column."""

    columns: tuple[str, ...]
    means: Array
    covariances: Array
    priors: Array
    sizes: Array
    labels: Array  # each row's cluster
    log_likelihood: float
    nmi: float | None

    def __repr__(self) -> str:
        names = list(map(printable, self.columns))
        rows = texts_from(["mean", *(f"covariance with {name}" for name in names)])
        blocks = [f"log-likelihood {self.log_likelihood:.4f}" + ("" if self.nmi is None else f", NMI {self.nmi:.4f}")]
        for at, (size, mean, covariance) in enumerate(zip(self.sizes, self.means, self.covariances, strict=True)):
            table = text_table({"": rows} | dict(zip(names, np.column_stack([mean, covariance]), strict=True)))
            blocks.append(f"cluster {at}: {size} rows, prior {self.priors[at]:.4f}\n{table}")
        return "\n\n".join(blocks)


def fit(data: Dataset, label: int | None, k: int, restarts: int, seed: int, ridge: float, choose_by: str) -> Mixture:
    k, restarts = require_whole("k", k), require_whole("restarts", restarts)
    require_choice("choose_by", choose_by, ("likelihood", "nmi"))
    if choose_by == "nmi" and label is None:
        raise InputError('`choose_by="nmi"` needs the column of true classes, as `label=`.')
    if not ridge > 0:
        raise InputError(f"`ridge=` must be above 0; found {ridge}.")
    names, points, classes = _points(data, label)
    distinct = np.unique(points, axis=0)
    if k > len(distinct):
        raise InputError(f"`k={k}` is more than the {len(distinct)} distinct rows. Ask for fewer clusters.")
    random = np.random.default_rng(require_whole("seed", seed, 0))
    starts = (distinct[random.choice(len(distinct), k, replace=False)] for _ in range(restarts))
    fits = [each for start in starts if (each := _fit_from(start, points, ridge))]
    if not fits:
        raise InputError(
            f"in all {restarts} restarts a cluster collapsed onto too few distinct points. Lower `k=`, raise "
            "`restarts=`, or leave out columns that take only a few values."
        )
    if classes is not None:
        score = import_extra("sklearn.metrics", "cluster").normalized_mutual_info_score
        known = classes >= 0
        fits = [
            replace(each, nmi=score(classes[known], each.labels[known], average_method="geometric")) for each in fits
        ]
    best = max(fits, key=lambda each: (each.nmi if choose_by == "nmi" else 0, each.log_likelihood))
    return replace(best, columns=names)


def _points(data: Dataset, label: int | None) -> tuple[tuple[str, ...], Array, Array | None]:
    columns = [at for at, attribute in enumerate(data.attributes) if attribute.kind == NUMERIC and at != label]
    if not columns or data.weights is not None:
        raise InputError("EM clustering needs at least one numeric column, and rows without weights.")
    points = np.column_stack([stored_column(data, at) for at in columns])
    names = tuple(data.attributes[at].name for at in columns)
    if len(gaps := np.argwhere(~np.isfinite(points))):
        raise InputError(
            f"row {gaps[0, 0] + 1} has no finite value for {excerpt(names[gaps[0, 1]])}, and EM needs every value "
            f"({len(gaps)} are missing). Fill them in, drop those rows, or leave the column out with `ignore=`."
        )
    if label is None:
        return names, points, None
    if data.attributes[label].kind == NOMINAL:
        return names, points, stored_column(data, label)
    codes: dict[object, int] = {None: -1}
    return names, points, np.array([codes.setdefault(value, len(codes)) for value in decoded_column(data, label)])


def _fit_from(centres: Array, points: Array, ridge: float) -> Mixture | None:
    """EM runs on standardised columns, so that the ridge means the same in any unit."""
    (n, d), k = points.shape, len(centres)
    groups = np.argmin([((points - centre) ** 2).sum(axis=1) for centre in centres], axis=0)
    shift, scale = points.mean(axis=0), np.where(points.std(axis=0) > 0, points.std(axis=0), 1.0)
    scaled = (points - shift) / scale

    def spread(rows: Array) -> Array:
        return np.asarray(np.atleast_2d(np.cov(rows, rowvar=False, bias=True)) + ridge * np.eye(d))

    model = import_extra("sklearn.mixture", "cluster").GaussianMixture(
        k, reg_covar=ridge, tol=1e-7, max_iter=1000, init_params="random_from_data", random_state=0,
        means_init=(centres - shift) / scale, weights_init=np.bincount(groups, minlength=k) / n,
        precisions_init=[np.linalg.pinv(spread(scaled[groups == group]), hermitian=True) for group in range(k)],
    )  # fmt: skip
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            labels = model.fit_predict(scaled)
        except ValueError:  # a covariance became singular
            return None
    flat_directions = (np.linalg.eigvalsh([spread(scaled), *model.covariances_]) < COLLAPSED_RIDGES * ridge).sum(axis=1)
    sizes = np.bincount(labels, minlength=k)
    if (flat_directions[1:] > flat_directions[0]).any() or not sizes.all():
        return None
    order = np.lexsort(model.means_.T[::-1])
    return Mixture(
        (),
        model.means_[order] * scale + shift,
        model.covariances_[order] * np.outer(scale, scale),
        model.weights_[order],
        sizes[order],
        np.argsort(order)[labels],
        float(n * (model.score(scaled) - np.log(scale).sum())),
        None,
    )
