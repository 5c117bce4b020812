"""The tuned verifier: what remains after DTW over the pen's dynamics, against the writer's spread.

`dynamics` has the features, `evidence` the score, and docs/verifiers.md the error rates.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats, Ints
from sigcap.engine.cache import memoized, without_cache
from sigcap.engine.verifiers.dynamics import Detail, Dynamics, residuals
from sigcap.engine.verifiers.evidence import Baseline, Evidence, shipped_weights
from sigcap.engine.verifiers.template import Template
from sigcap.errors import SigcapError
from sigcap.signature import Signature


@dataclass(frozen=True)
class Alignment:
    """A warping path between a probe and one reference.

    Attributes
    ----------
    reference : int
        The index of the reference.
    probe_points, reference_points : ndarray of int, shape (steps,)
        Point `probe_points[k]` is paired with point `reference_points[k]`. Both run from the
        first point to the last without going back or skipping one.
    """

    reference: int
    probe_points: Ints
    reference_points: Ints

    @property
    def first_matches(self) -> Ints:
        """For each point of the probe, the first point of the reference paired with it."""
        return self.reference_points[np.unique(self.probe_points, return_index=True)[1]]


class TunedTemplate(Template[Dynamics]):
    """The default verifier's template. Its scores are comparable across writers.

    Attributes
    ----------
    threshold : float
        Scores up to this are accepted. It is set for five references from one session, and probes
        from a later one.
    """

    threshold = 1.0

    def __init__(self, references: Sequence[Dynamics]) -> None:
        super().__init__(references)
        self._detail = min(reference.detail for reference in references)
        self._baselines: dict[Detail, Baseline] = {}

    @staticmethod
    @memoized
    def describe(signature: Signature) -> Dynamics:
        return Dynamics(without_cache(signature))

    def compare(self, probes: Sequence[Dynamics]) -> Floats:
        by_detail = defaultdict(list)
        for index, probe in enumerate(probes):
            by_detail[min(self._detail, probe.detail)].append(index)
        scores = np.empty(len(probes))
        for detail, indices in by_detail.items():
            evidence = self.evidence([probes[index] for index in indices], detail)
            scores[indices] = shipped_weights(detail).scores(evidence)
        return scores

    def evidence(self, probes: Sequence[Dynamics], detail: Detail) -> Evidence:
        """All that the scores rest on, at a level of detail that every signature has."""
        if detail not in self._baselines:
            references = [reference.at(detail) for reference in self.references]
            self._baselines[detail] = Baseline(references, detail)
        return self._baselines[detail].evidence([probe.at(detail) for probe in probes])

    @checks_arguments
    def align(self, probe: Signature, reference: int | None = None) -> Alignment:
        """Pair the probe's points with those of one reference, by DTW.

        Parameters
        ----------
        probe : Signature
        reference : int, optional
            The index of a reference. By default, the one nearest to the probe.

        Returns
        -------
        Alignment

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> references = SyntheticSigner(14).sign(5)
        >>> alignment = sigcap.enroll(references).align(references[2])
        >>> alignment.reference, alignment.probe_points[:3], alignment.reference_points[:3]
        (2, array([0, 1, 2]), array([0, 1, 2]))
        """
        if reference is not None and reference >= (count := len(self.references)):
            raise SigcapError(f"`reference` must be below {count}, not {reference}.")
        dynamics = self.describe(probe)
        detail = min(self._detail, dynamics.detail)
        ours, references = dynamics.at(detail), [each.at(detail) for each in self.references]
        if reference is None:
            reference = shipped_weights(detail).nearest(residuals([ours], references, detail)[0])
        theirs = references[reference]
        path = ours.series.path(theirs.series)
        paired = np.array((ours.points[path[0]], theirs.points[path[1]]))
        last = len(probe) - 1, len(self.references[reference].signature) - 1
        return Alignment(reference, *_fill_path(np.column_stack(((0, 0), paired, last))))


def _fill_path(paired: Ints) -> Ints:
    """Interpolate a (2, steps) warping path, so that it skips no point on either side."""
    steps_so_far = np.concatenate(([0], np.diff(paired).max(axis=0).cumsum()))
    steps = np.arange(steps_so_far[-1] + 1)
    return np.array([np.interp(steps, steps_so_far, side) + 0.5 for side in paired]).astype(
        np.int64
    )
