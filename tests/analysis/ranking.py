"""How well the ranking of forgers repeats. The tests and the benchmark share it."""

import numpy as np
from scipy.stats import spearmanr

from sigcap.analysis.forgers import rank_forgers, trials_of
from sigcap.engine.measures import WriterSets


def ranking_repeats(corpus, splits):
    """For each kind of skill, the median rank correlation between random halves of the targets."""
    forged = [writer for writer in corpus.values() if writer.forged_takes]
    trials = [trials_of(each, WriterSets(each.genuine, each.forgeries)) for each in forged]
    rng, correlations = np.random.default_rng(0), {"skill": [], "re_skill": [], "tuned_skill": []}
    for _ in range(splits):
        halves = [
            {rank.id: rank for rank in rank_forgers([one for at in half for one in trials[at]])}
            for half in np.array_split(rng.permutation(len(trials)), 2)
        ]
        in_both = [forger for forger in halves[0] if forger in halves[1]]
        for name, found in correlations.items():
            skills = ([getattr(half[forger], name) for forger in in_both] for half in halves)
            found.append(spearmanr(*skills).statistic)
    return {name: float(np.median(found)) for name, found in correlations.items()}
