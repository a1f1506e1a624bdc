"""Least squares with an intercept, for predictors that may have gaps, repeat one another or have long tails."""

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints


def predict(train: Floats, responses: Floats, test: Floats) -> Floats:
    """Fit on the rows of `train`, and predict those of `test`.

    A value that is missing or infinite becomes its column's mean, and a further column says where that was done.
    A value beyond the training rows' range becomes the end of that range.
    """
    known = np.isfinite(train)
    mean = np.where(known, train, 0).sum(axis=0) / known.sum(axis=0).clip(1)
    has_gaps = ~known.all(axis=0)

    def without_gaps(rows: Floats) -> Floats:
        gaps = ~np.isfinite(rows)
        return np.hstack([np.where(gaps, mean, rows), gaps[:, has_gaps]])

    train = without_gaps(train)
    low, high = train.min(axis=0), train.max(axis=0)
    varies = high - low > 1e-12 * np.maximum(abs(low), abs(high))
    train, test = train[:, varies], without_gaps(test).clip(low, high)[:, varies]
    centre, spread = train.mean(axis=0), train.std(axis=0)
    train = (train - centre) / spread
    weights = np.linalg.lstsq(train.T @ train, train.T @ (responses - responses.mean()), rcond=1e-10)[0]
    return responses.mean() + (test - centre) / spread @ weights


def cross_predict(predictors: Floats, responses: Floats, folds: Ints) -> Floats:
    """Each row's prediction by the regression on the other folds."""
    predicted = np.empty(len(responses))
    for fold in np.unique(folds):
        own = folds == fold
        predicted[own] = predict(predictors[~own], responses[~own], predictors[own])
    return predicted


def r_squared(responses: Floats, predicted: Floats) -> float:
    """Below 0 if the predictions are worse than the responses' own mean."""
    return float(1 - ((responses - predicted) ** 2).sum() / ((responses - responses.mean()) ** 2).sum())


def correlation(values: Floats, responses: Floats) -> float:
    """Pearson's r over the rows that have a value; NaN if there are under three, or either side is constant."""
    known = np.isfinite(values)
    values, responses = values[known], responses[known]
    if len(values) < 3 or np.ptp(responses) == 0 or np.ptp(values) <= 1e-12 * abs(values).max():
        return np.nan
    return float(np.corrcoef(values, responses)[0, 1])
