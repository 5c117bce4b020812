"""Export of a writer model to hmmlearn. Imported only on request, since hmmlearn is optional."""

import numpy as np
from hmmlearn.hmm import GMMHMM

from sigcap.arrays import Floats


class LeftToRightHMM(GMMHMM):  # type: ignore[misc]
    """A GMMHMM whose paths end in the last state that they can reach, as a writer model's do."""

    def _compute_log_likelihood(self, points: Floats) -> Floats:
        densities: Floats = super()._compute_log_likelihood(points)
        densities[-1, : min(densities.shape) - 1] = -np.inf
        return densities


def export(components: Floats, advance: Floats, radius: float) -> LeftToRightHMM:
    """A `WriterModel`'s parameters as a GMMHMM, scaled from radii to the signatures' units."""
    states, gaussians, _ = components.shape
    model = LeftToRightHMM(states, gaussians, covariance_type="diag", init_params="")
    model.n_features = 2
    model.startprob_ = np.eye(states)[0]
    model.transmat_ = np.diag(1 - advance) + np.diag(advance[:-1], 1)
    model.weights_ = components[..., 0] / components[..., 0].sum(axis=1, keepdims=True)
    model.means_ = components[..., 1:3] * radius
    model.covars_ = components[..., 3:] * radius**2
    return model
