"""The writer model: a left-to-right hidden Markov model of the pen's position.

`fit_writer_model` is the entry point. The recursions are in `kernels.hmm` and its neighbours.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Self

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats, Ints
from sigcap.engine import kernels
from sigcap.engine.usable import centred_points, points_and_flaws, radius_of
from sigcap.errors import SigcapError
from sigcap.signature import RATE_HZ, Signature

if TYPE_CHECKING:
    from sigcap.engine.hmmlearn_model import LeftToRightHMM
    from sigcap.engine.kernels.vectors import Singles

POINTS_PER_STATE = 120  # The papers' rule: 30 for each of a state's four Gaussians.
ITERATIONS = 20
TOLERANCE_BITS_PER_POINT = 1e-3
# Further from a model, a log density is so large that its rounding error overflows the kernels.
_FURTHEST_RADII = 1e5


@checks_arguments
def fit_writer_model(
    signatures: Iterable[Signature],
    iterations: int = ITERATIONS,
    tolerance: float = TOLERANCE_BITS_PER_POINT,
) -> "WriterModel":
    """Fit a hidden Markov model to one writer's signatures, by Baum-Welch.

    The model has N = (total number of points) // 120 states, but at least one and no more than the
    shortest signature has points. The start is a uniform segmentation in time, so the same
    signatures always give the same model.

    Parameters
    ----------
    signatures : iterable of Signature
        Dots, lines, fragments and copies are left out.
    iterations : int
        The most Baum-Welch iterations to run. 0 returns the starting model.
    tolerance : float
        Stop once an iteration gains less log likelihood than this, in bits a point. 0 runs every
        iteration.

    Returns
    -------
    WriterModel

    Raises
    ------
    SigcapError
        If no signature is usable, or `iterations` or `tolerance` is negative.

    References
    ----------
    Garcia-Salicetti, Houmani and Dorizzi (2008), "A Client-Entropy Measure for On-line
    Signatures", doi:10.1109/BSYM.2008.4655527, equation 2.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> genuine = SyntheticSigner(2, duration=3).sign(10)
    >>> model = sigcap.fit_writer_model(genuine)
    >>> sum(map(len, genuine)) // 120, model.states
    (25, 25)
    """
    if tolerance < 0:
        raise SigcapError(f"`tolerance` must be 0 or more, not {tolerance}.")
    return WriterModel.fit(PooledPoints.of_usable(signatures), iterations, tolerance)


@dataclass(frozen=True, eq=False)
class WriterModel:
    """A left-to-right hidden Markov model of centred (x, y), made by `fit_writer_model`.

    Each state emits from a mixture of four diagonal Gaussians. A path starts in the first state,
    skips none and ends in the last. A signature with fewer points than states uses one state a
    point. The methods centre a signature, and thin any gap in it to 1 s, as fitting does.

    Attributes
    ----------
    components : ndarray, shape (states, 4, 5)
        Each Gaussian's (weight, mean x, mean y, variance x, variance y), in units of `radius`.
    advance : ndarray, shape (states,)
        The probability of moving to the next state at each point. It is 0 for the last state.
    radius : float
        The RMS radius of the training points, in the signatures' units.
    training_bands : ndarray of int, shape (signatures, states, 2)
        For each training signature and state j, the range of t - j outside which the posterior is
        negligible.
    """

    components: Floats
    advance: Floats
    radius: float
    training_bands: Ints

    @classmethod
    def fit(
        cls,
        pooled: "PooledPoints",
        iterations: int = ITERATIONS,
        tolerance: float = TOLERANCE_BITS_PER_POINT,
    ) -> Self:
        """As `fit_writer_model`, on points that are already checked and pooled."""
        total = pooled.points.shape[1]
        states = max(1, min(total // POINTS_PER_STATE, int(pooled.lengths.min())))
        radius = radius_of(pooled.points)
        x, y = pooled.in_radii(radius)
        components, advance, bands = kernels.hmm.fit(
            x, y, pooled.starts, states, int(iterations), float(tolerance)
        )
        return cls(components, advance, radius, bands)

    @property
    def states(self) -> int:
        """The number of states."""
        return len(self.advance)

    def decode(self, pooled: "PooledPoints", bands: Ints | None = None) -> tuple[Ints, Floats]:
        """Run Viterbi on several signatures at once.

        Parameters
        ----------
        pooled : PooledPoints
        bands : ndarray of int, shape (signatures, states, 2), optional
            `training_bands`, if `pooled` is the training set. Otherwise nothing is pruned.

        Returns
        -------
        states : ndarray of int, shape (points,)
        log_density : ndarray, shape (points,)
            log2 of each point's density in its state, with positions in units of `radius`.
        """
        bands = self.training_bands[:0] if bands is None else bands
        x, y = pooled.in_radii(self.radius)
        return kernels.viterbi.decode(*self._in_bits, x, y, pooled.starts, bands)

    @checks_arguments
    def viterbi(self, signature: Signature) -> Ints:
        """The most likely sequence of states, found in single precision.

        Parameters
        ----------
        signature : Signature
            In the same units as the training signatures.

        Returns
        -------
        ndarray of int, shape (points,)
            The state at each point, rising from 0 in steps of 0 or 1.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> genuine = SyntheticSigner(2, duration=3).sign(10)
        >>> model = sigcap.fit_writer_model(genuine)
        >>> model.viterbi(genuine[0])[[0, -1]].tolist()
        [0, 24]
        """
        return self.decode(PooledPoints.of_points([centred_points(signature)]))[0]

    @checks_arguments
    def log_likelihood(self, signature: Signature) -> float:
        """ln p(signature | model), summed over all paths by the forward algorithm.

        Parameters
        ----------
        signature : Signature
            In the same units as the training signatures.

        Returns
        -------
        float
            The natural log of a density in the signature's units. It is not divided by the length.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> genuine = SyntheticSigner(2, duration=3).sign(10)
        >>> model = sigcap.fit_writer_model(genuine)
        >>> round(model.log_likelihood(genuine[0]))
        -827
        """
        points = centred_points(signature)
        in_radii = _log_forward(*self._trellis(points))[-1, -1]
        return float(in_radii - 2 * points.shape[1] * math.log(self.radius))

    @checks_arguments
    def posteriors(self, signature: Signature) -> Floats:
        """gamma_t(j) = P(state j at point t | signature), by the forward-backward algorithm.

        Parameters
        ----------
        signature : Signature
            In the same units as the training signatures.

        Returns
        -------
        ndarray, shape (points, states)
            Each row sums to 1.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> genuine = SyntheticSigner(2, duration=3).sign(10)
        >>> model = sigcap.fit_writer_model(genuine)
        >>> gamma = model.posteriors(genuine[0])
        >>> gamma.shape, float(gamma[0, 0].round(6))
        ((320, 25), 1.0)
        """
        points = centred_points(signature)
        density, stay, enter = self._trellis(points)
        # log(alpha beta). beta is the forward pass of the reversed trellis; both count the cell's
        # own density, so it is taken off once.
        joint = _log_forward(density, stay, enter) - density
        joint += _log_forward(density[::-1, ::-1], stay[::-1], enter[::-1])[::-1, ::-1]
        logs = np.full((points.shape[1], self.states), -np.inf)
        for state, row in enumerate(joint):
            logs[state : state + len(row), state] = row
        posteriors: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        return posteriors

    def to_hmmlearn(self) -> "LeftToRightHMM":
        """The same model as an hmmlearn `GMMHMM`.

        Returns
        -------
        hmmlearn.hmm.GMMHMM
            A subclass whose paths end in the last state. It takes centred (x, y), shape
            (points, 2), in the signatures' units.

        Raises
        ------
        SigcapError
            If hmmlearn is not installed.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> genuine = SyntheticSigner(2, duration=3).sign(10)
        >>> model = sigcap.fit_writer_model(genuine)
        >>> model.to_hmmlearn().means_.shape
        (25, 4, 2)
        """
        try:
            from sigcap.engine.hmmlearn_model import export
        except ModuleNotFoundError as error:
            raise SigcapError("to_hmmlearn() needs hmmlearn: pip install hmmlearn.") from error
        return export(self.components, self.advance, self.radius)

    @cached_property
    def _in_bits(self) -> tuple["Singles", "Singles"]:
        return kernels.hmm.in_bits(self.components, self.advance)

    def _trellis(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Natural logs of the density by [state j, lag t - j], of staying, and of advancing."""
        x, y = _in_radii(points, self.radius)
        states = min(self.states, len(x))
        density = np.empty((states, len(x) - states + 1))
        for state, row in enumerate(density):
            run = slice(state, state + len(row))
            weight, mean_x, mean_y, variance_x, variance_y = self.components[state].T[..., None]
            peak = weight / (2 * math.pi * np.sqrt(variance_x * variance_y))
            squares = (x[run] - mean_x) ** 2 / variance_x + (y[run] - mean_y) ** 2 / variance_y
            np.logaddexp.reduce(np.log(peak) - squares / 2, out=row)
        return density, np.log1p(-self.advance[:states]), np.log(self.advance[: states - 1])


@dataclass(frozen=True, eq=False)
class PooledPoints:
    """Several signatures' centred points end to end, as the kernels take them.

    `points` has shape (2, total). Signature k runs from `starts[k]` up to `starts[k + 1]`.
    """

    points: Floats
    starts: Ints

    @classmethod
    def of_points(cls, points: Sequence[Floats]) -> Self:
        starts = np.array([0, *accumulate(xy.shape[1] for xy in points)], np.int64)
        return cls(np.concatenate(points, axis=1), starts)

    @classmethod
    def of_usable(
        cls,
        signatures: Iterable[Signature],
        what: str = "signatures",
        genuine_duration_s: float = math.inf,
    ) -> Self:
        """Pool the usable signatures. If there are none, a SigcapError calls the set `what`.

        `genuine_duration_s` is for forgeries: see `points_and_flaws`.
        """
        signatures = list(signatures)
        if not signatures:
            raise SigcapError(f"No {what} were given: a writer model needs at least one.")
        points, found = points_and_flaws(signatures, genuine_duration_s)
        if all(found):
            reasons = " or ".join(dict.fromkeys(flaw.description for flaw in found if flaw))
            raise SigcapError(f"None of the {what} can be modelled: each is {reasons}.")
        return cls.of_points([xy for xy, flaw in zip(points, found, strict=True) if not flaw])

    @cached_property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def durations(self) -> Floats:
        """Each signature's duration in seconds."""
        return (self.lengths - 1) / RATE_HZ

    def in_radii(self, radius: float) -> "Singles":
        """x and y over `radius`, in single precision and with a vector of spare points."""
        padded = np.zeros((2, self.points.shape[1] + kernels.vectors.LANES), np.float32)
        padded[:, : self.points.shape[1]] = _in_radii(self.points, radius)
        return padded

    def __len__(self) -> int:
        return len(self.starts) - 1

    # Equal by content, so that a cache of fitted models can use it as its key.
    def __hash__(self) -> int:
        return hash(self.starts.tobytes())

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, PooledPoints)
            and np.array_equal(self.starts, other.starts)
            and np.array_equal(self.points, other.points)
        )


def _in_radii(points: Floats, radius: float) -> Floats:
    return (points / radius).clip(-_FURTHEST_RADII, _FURTHEST_RADII)


def _log_forward(density: Floats, stay: Floats, enter: Floats) -> Floats:
    """ln alpha by [state, lag], with no pruning. A state's recursion is one cumulative sum."""
    log_alpha = np.empty(density.shape)
    entering = np.full(density.shape[1], -np.inf)
    entering[0] = 0.0
    for state, row in enumerate(density):
        if state:
            entering = log_alpha[state - 1] + enter[state - 1]
        cumulative = np.cumsum(row + stay[state])
        log_alpha[state] = cumulative + np.logaddexp.accumulate(entering + row - cumulative)
    return log_alpha
