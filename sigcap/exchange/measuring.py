"""Writers' profiles, as a study caches them for its screens and as an export lists them.

A cached profile is a JSON list of its fields, in order and without the norms.
"""

import json
from dataclasses import fields, replace

from sigcap.corpus import Corpus, ForgeryKind, Writer
from sigcap.engine.norms import Norms, adopted_norms, builtin_norms
from sigcap.engine.profile import Profile, profile_in_corpus
from sigcap.engine.writer_sets import WriterSets
from sigcap.exchange.columns import Cells
from sigcap.study.study import Study

CACHE_KEY = "profile"
_STORED_FIELDS = [field.name for field in fields(Profile) if field.name != "norms"]


def measure(writer: Writer, *, by_forger: bool = True) -> Profile:
    """The profile that is cached: under the built-in norms, and without the measures of shape."""
    sets = WriterSets(writer.genuine, writer.forgeries)
    return profile_in_corpus(writer, sets, shape=False, by_forger=by_forger)


def cache_profile(study: Study, code: str, profile: Profile, revision: str) -> None:
    values = json.dumps([getattr(profile, name) for name in _STORED_FIELDS])
    study.derived_cache.put(code, CACHE_KEY, values, revision)


def cached_profiles(study: Study) -> dict[str, Profile]:
    """Those that are up to date, by code. They rest on all the forgeries, publishable or not."""
    return {code: _parsed(text) for code, text in study.derived_cache.all(CACHE_KEY).items()}


def measure_cells(profile: Profile) -> Cells:
    """A person's cells of MEASURE_COLUMNS, with no more digits than an export's files bear out."""
    values = profile.personal_entropy, profile.relative_entropy, profile.strength
    pe, re, strength = (None if value is None else round(value, 4) for value in values)
    return {
        "personal_entropy": pe,
        "relative_entropy": re,
        "strength": strength,
        "animals": " ".join(profile.animals),
        "k": profile.k,
        "re_k": profile.re_k,
        "remarks": ", ".join(profile.remarks),
    }


def publishable_norms(corpus: Corpus) -> str | None:
    """The JSON of any adopted norms. If anyone refused publication, only of their boundaries.

    The percentiles may hold that person's own values, and the origin may count them.
    """
    norms, builtin = adopted_norms(corpus.norms), builtin_norms()
    if not (norms and corpus.unpublished):
        return corpus.norms
    scales = {
        k: replace(scale, quantiles=builtin.scales[k].quantiles)
        for k, scale in norms.scales.items()
    }
    return Norms(norms.name, "the boundaries that the study adopted", scales).to_json()


def _parsed(text: str) -> Profile:
    values = dict(zip(_STORED_FIELDS, json.loads(text), strict=True))
    for name, restore in (("re_range", tuple), ("forgery_kind", ForgeryKind)):
        values[name] = values[name] and restore(values[name])
    return Profile(builtin_norms(), **values)
