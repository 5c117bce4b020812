"""The norms by which a corpus labels its writers when it has adopted none.

Clustering afresh with each new writer would keep changing the labels of the others. So only the
first writers are clustered, up to a milestone, and the result is drawn half way towards the
built-in boundaries, once those are moved to the writers' own centre. Nothing is remembered from
one time to the next: a study, its copy and its export get the same norms.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sigcap.corpus import FULL_K
from sigcap.engine.clustering import CATEGORY_COUNT, Clustering, Method
from sigcap.engine.menagerie import Boundaries
from sigcap.engine.norms import PE, PERCENTS, RE, Norms, builtin_norms
from sigcap.engine.profile import Profile, prevailing_kind

MILESTONES = 15, 30, 60, 120, 240  # Numbers of writers. Below the first, the built-in norms label.

_CENTRAL_PERCENTS = PERCENTS[1:-1]
_LEAST_VALUE = 1e-3  # For its logarithm.


def label(
    name: str, profiles: Mapping[str, Profile], adopted: Norms | None = None
) -> tuple[Norms, dict[str, Profile]]:
    """The norms in force for a corpus, and its profiles, in its order, under those norms."""
    norms = norms_in_force(name, profiles.values(), adopted)
    return norms, {writer: replace(profile, norms=norms) for writer, profile in profiles.items()}


def norms_in_force(name: str, profiles: Collection[Profile], adopted: Norms | None) -> Norms:
    """The adopted norms or else `own_norms`, for the commonest kind of forgery."""
    kind = prevailing_kind(profile.forgery_kind for profile in profiles if profile.re_k)
    return (adopted or own_norms(name, profiles)).for_kind(kind)


def own_norms(name: str, profiles: Iterable[Profile]) -> Norms:
    """The norms of a corpus of this name, given its writers' profiles in its order.

    PE and RE each keep their built-in boundaries until enough writers have been measured. Poor
    forgeries do not count.
    """
    builtin = builtin_norms()
    measured = [profile for profile in profiles if profile.k]
    forged = [profile for profile in measured if profile.re_k and not profile.poor_forgeries]
    pe = tuple(profile.personal_entropy or 0.0 for profile in _to_milestone(measured))
    re = tuple(map(_comparable_re, _to_milestone(forged)))
    if not pe:
        return builtin

    pe_boundaries = _steadied(PE, pe)
    origin = f"steadied clusters of {name}, on the PE of its first {len(pe)} writers"
    if re:
        own, usual = _steadied(RE, re), builtin.re_boundaries(FULL_K)
        origin += f" and the RE of the first {len(re)} who were forged"
    else:
        origin += "; too few were forged, so the RE boundaries are the built-in ones"

    def moved(boundaries: Boundaries) -> Boundaries:
        return own.times(boundaries.centre / usual.centre) if re else boundaries

    scales = {
        k: replace(
            scale,
            pe=pe_boundaries,
            re=moved(scale.re),
            re_by_kind={shown: moved(each) for shown, each in scale.re_by_kind.items()},
        )
        for k, scale in builtin.scales.items()
    }
    return Norms(name, origin, scales)


def _to_milestone(profiles: Sequence[Profile]) -> Sequence[Profile]:
    return profiles[: max((count for count in MILESTONES if count <= len(profiles)), default=0)]


def _comparable_re(profile: Profile) -> float:
    """RE as it would be at K = 10, with forgeries of unknown kind."""
    builtin = builtin_norms()
    made_for = builtin.re_boundaries(profile.re_k or FULL_K, profile.forgery_kind)
    factor = builtin.re_boundaries(FULL_K).centre / made_for.centre
    return (profile.relative_entropy or 0.0) * factor


@lru_cache(maxsize=4)  # A visit asks after every take, and the first writers seldom change.
def _steadied(measure: str, values: tuple[float, ...]) -> Boundaries:
    scale = builtin_norms().scales[FULL_K]
    positive = np.maximum(values, _LEAST_VALUE)
    own_centre = np.log(np.percentile(positive, _CENTRAL_PERCENTS)).mean()
    usual_centre = np.log(scale.quantiles[measure][1:-1]).mean()
    moved = (scale.re if measure == RE else scale.pe).times(np.exp(own_centre - usual_centre))
    # One extreme writer would otherwise take a cluster to themselves.
    central = np.clip(positive, *np.percentile(positive, (5, 95)))
    if len(set(central.tolist())) < CATEGORY_COUNT:
        return moved
    # Exact K-means minimises the same sum as Ward's method, but jumps less, and needs no SciPy.
    clustered = Clustering(central, Method.KMEANS, log=measure == RE).boundaries
    return Boundaries.between([moved, clustered])
