"""The unit and the meaning of each heading in the result tables, for their legends."""

from collections.abc import Iterable

from sigcap.analysis.tables import Term
from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.menagerie import WRITER_ANIMALS, Animal
from sigcap.engine.strength import WEAK_BELOW

PE_UNIT, RE_UNIT = "bit/s", "bit"

_ANIMALS = "; ".join(f"{animal.title()}, {animal.meaning}" for animal in WRITER_ANIMALS)
_ENTROPIES = (
    "high Personal Entropy (PE) is hard to recognise, and low Relative Entropy (RE) easy to forge"
)
_VERIFIERS = {
    "local": "is DTW on the pen's position",
    "global": "compares holistic features",
    "tuned": "is sigcap's own DTW on the pen's dynamics",
}
_BOUNDS = f"in {PE_UNIT} for PE and in {RE_UNIT} for RE"

MEASURE_TERMS = {
    "K": Term(f"how many signatures went into the measures: {FULL_K}, or {ENROLMENT_K}"),
    "K for RE": Term("how many of them, and as many forgeries, went into RE"),
    "PE": Term("Personal Entropy. High is hard to recognise", PE_UNIT),
    "RE": Term("Relative Entropy. Low is easy to forge", RE_UNIT),
    "RE by forger": Term(
        f"the least and the greatest of one forger's. It rests on {ENROLMENT_K} signatures a side "
        f"at most, so it runs higher than RE from {FULL_K}",
        RE_UNIT,
    ),
    "Strength": Term(
        "how well later signatures will stand apart from forgeries, counting rhythm and "
        f"steadiness, which animals do not. Under {WEAK_BELOW:g} is weak",
        "0-100",
    ),
    "Instability": Term("the scatter of the signatures, for their size. Low is steady", "bit"),
    "Complexity": Term("how intricate the ink is, from its turns and crossings. It has no unit"),
    "Variability": Term("the mean DTW distance between two signatures", "radii"),
    "Animals": Term(_ANIMALS),
    "Remarks": Term(
        f"a label is provisional at K = {ENROLMENT_K}, and borderline where other signatures by "
        "the same writer could change it. With fewer there is only a provisional PE"
    ),
}
CATEGORY_TERMS = {
    "Category": Term(f"{_ENTROPIES}. The boundaries are {_BOUNDS}"),
    "By Ward": Term("the share when these writers are clustered by Ward's method"),
    "By K-means": Term("the same, by K-means"),
    "MCYT-100 (2016)": Term("the share that Houmani and Garcia-Salicetti (2016) found in MCYT-100"),
    "Low below": Term(f"the lower boundary, {_BOUNDS}"),
}
SKILL_TERMS = {
    "Skill": Term("how close the forgeries come, by the next three together. 1 is typical"),
    "Skill by RE": Term("at 2, they give half the RE that is usual for their targets"),
    "By tuned score": Term("the same, for the tuned verifier's score"),
    "By pace": Term("how near they keep to the signer's duration"),
    "Targets": Term("how many people's signatures were forged"),
    "Median RE": Term("of those forgeries. Low is close", RE_UNIT),
    "Animal": Term(f"a Wolf is {Animal.WOLF.meaning}"),
}
_RATE_TERMS = {
    "EER": Term(
        "the equal error rate, at the one threshold that rejects as large a share of genuine "
        "signatures as it accepts of forgeries. Low is good"
    ),
    "95 % interval": Term("from resampling the writers"),
    "EER per writer": Term("the mean with each writer's own threshold"),
    "Threshold": Term("that of the EER, on the verifier's own scale of distance"),
}
AGREEMENT_TERMS = {
    "Same animals": Term("the share of writers who have the same animals in both"),
    "Kappa": Term("0 is what chance would give, and 1 is full agreement (Cohen's kappa)"),
    "Same genuine level": Term("the same category of PE or of mean genuine score"),
    "Same forgery level": Term("the same category of RE or of mean forgery score"),
}
LIKENESS_TERMS = {
    "Left out": Term("signatures that are not usable"),
    "K": Term("how many signatures a side went into RE"),
    "RE": Term("Relative Entropy from the writer's signatures. Low is close", RE_UNIT),
    "Writer's own RE": Term("the same between two sets of their own", RE_UNIT),
    "Tuned": Term("the mean score of the tuned verifier, which accepts up to 1"),
    "Accepted": Term("the share that it accepts"),
}


def rate_terms(verifiers: Iterable[str], *, animals: bool = False) -> dict[str, Term]:
    """For error rates of these verifiers. `animals` is for a table with groups of those."""
    meanings = (f"{name} {_VERIFIERS.get(name, 'is a file of scores')}" for name in verifiers)
    return _RATE_TERMS | {
        "Verifier": Term("; ".join(meanings)),
        "Group": Term(f"{_ENTROPIES}. {_ANIMALS}" if animals else _ENTROPIES),
    }
