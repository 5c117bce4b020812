"""The report's statement of how its figures were made, with versions and seeds."""

import platform
from datetime import date
from importlib.metadata import version

from sigcap.analysis import error_rates
from sigcap.analysis.report.data import ReportData
from sigcap.analysis.report.document import Section
from sigcap.analysis.tables import TEXT, Table
from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.model import ITERATIONS, POINTS_PER_STATE
from sigcap.engine.strength import WEAK_BELOW
from sigcap.exchange.datasheet import PAPER_2008, PAPER_2016

_PACKAGES = "sigcap", "numpy", "numba", "scipy", "matplotlib"
_DEFINITIONS = (
    f"Writer model. Each writer's signatures are taken at 100 Hz as centred (x, y), in-air points "
    f"included. K = {FULL_K} of them, spread evenly over the takes, or else {ENROLMENT_K}, train "
    f"a left-to-right hidden Markov model with a state for every {POINTS_PER_STATE} points and "
    f"four Gaussians a state, from a deterministic start, in at most {ITERATIONS} iterations. "
    "Dots, lines, fragments and copies are left out.",
    "Personal Entropy (Garcia-Salicetti et al., 2008) is the Shannon entropy of each state's "
    "points under its normalised density, averaged over the states and divided by the duration. "
    "Since every state holds about as many points, it is nearly inversely proportional to "
    "duration. Instability, which is not from the papers, is the differential entropy of the "
    "writer's scatter relative to the signature's size.",
    "Relative Entropy (Houmani and Garcia-Salicetti, 2016) is the symmetric Kullback-Leibler "
    "divergence between the model of the genuine signatures and one of as many forgeries, "
    "normalised over each signature's points. "
    "A Dove or a Phantom is withheld where the forgeries are too poor to tell whether the "
    "signature is hard to forge.",
    "RE by forger is the least and the greatest RE that one forger's takes give. It is made from "
    f"at most {ENROLMENT_K} signatures a side, and so lies higher than RE at K = {FULL_K}.",
    "Strength, which is not from the papers, predicts from a writer's first five usable signatures "
    "how well their later ones will stand apart from forgeries under the tuned verifier. It runs "
    f"from 0 to 100, and under {WEAK_BELOW:g} is weak. It was fitted to SVC2004 Task 2 (Yeung "
    "et al., 2004) and NFI (Blankers et al., 2009), as was the tuned verifier. Strength can be "
    "high for a Goat or a Lamb, or low for a Sheep or a Dove: animals go by duration and shape.",
    "Complexity is the norm of five counts: extrema of y, cusps, crossings, length over size, and "
    "changes of direction. Variability is the mean DTW distance between a writer's signatures, "
    "over their size.",
    "Verifiers. The local one takes the least DTW distance on (x, y) to a reference. The global "
    "one takes the mean Hamming distance over 40 holistic features. Both follow the 2016 paper, "
    "which lists no features, so those are sigcap's choice. The tuned one is sigcap's own DTW "
    "over the pen's dynamics.",
    f"Intervals are percentiles of {error_rates.RESAMPLES:,} resamples of the writers. "
    "Ward's linkage and the logarithm of RE are sigcap's choices; K-means is solved exactly.",
)
REFERENCES = (
    "Blankers et al. (2009). ICDAR 2009 Signature Verification Competition (SigComp2009).",
    PAPER_2008,
    PAPER_2016,
    "D.-Y. Yeung, H. Chang, Y. Xiong, S. George, R. Kashi, T. Matsumoto and G. Rigoll (2004). "
    "SVC2004: First International Signature Verification Competition. ICBA, LNCS 3072, 16–22.",
)


def section(data: ReportData) -> Section:
    norms = data.survey.norms
    rows = [
        ("Written on", str(date.today())),
        ("Seed of the draws and resamples", str(data.evaluation.seed)),
        ("Boundaries", f"{norms.name}: {norms.origin}"),
        ("Python", platform.python_version()),
        *((package, version(package)) for package in _PACKAGES),
    ]
    table = Table("versions", "Versions and seeds", {"What": TEXT, "Value": TEXT}, rows)
    plan = data.evaluation.plan
    protocol = (
        f"Protocol. {plan.description} Random forgeries: up to {plan.random_forgeries:,} a writer."
    )
    return Section("Method", [*_DEFINITIONS, protocol, table])
