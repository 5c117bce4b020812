"""Baum-Welch as the textbook has it, over the whole trellis, to check the kernel against."""

from dataclasses import replace

import numpy as np

from sigcap.engine.model import fit_writer_model
from sigcap.engine.usable import centred_points


def unpruned_fit(signatures, iterations=20):
    model = fit_writer_model(signatures, iterations=0)
    points = np.concatenate([centred_points(each).T for each in signatures]) / model.radius
    for _ in range(iterations):
        posteriors = np.concatenate([model.posteriors(each) for each in signatures])
        components = model.components.copy()
        for state, rows in enumerate(components):
            live = posteriors[:, state] > 0
            _update(rows, points[live], posteriors[live, state])
        advance = np.minimum(len(signatures) / posteriors.sum(axis=0), 1 - 1e-10)
        advance[-1] = 0
        model = replace(model, components=components, advance=advance)
    return model


def _update(rows, points, posterior):
    weights, means, variances = rows[:, 0], rows[:, 1:3], rows[:, 3:]
    logs = -0.5 * ((points[:, None] - means) ** 2 / variances + np.log(variances)).sum(axis=2)
    logs += np.log(weights)
    shares = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)) * posterior[:, None]
    for row, share in zip(rows, shares.T, strict=True):
        row[0] = max(share.sum() / posterior.sum(), 1e-10)
        if share.sum() > 1e-10:
            row[1:3] = np.average(points, axis=0, weights=share)
            row[3:] = np.maximum(np.average((points - row[1:3]) ** 2, axis=0, weights=share), 1e-4)
