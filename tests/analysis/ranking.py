"""How well the ranking of forgers repeats. The tests and the benchmark share it."""

import numpy as np
from scipy.stats import spearmanr

from sigcap.analysis.forgers import rank_forgers, trials_of
from sigcap.engine.writer_sets import WriterSets


def ranking_repeats(corpus, splits):
    """Median rank correlations between random halves of the targets, by the skill in each half."""
    forged = [writer for writer in corpus.values() if writer.forged_takes]
    trials = [trials_of(each, WriterSets(each.genuine, each.forgeries)) for each in forged]
    rng = np.random.default_rng(0)
    correlations = {(name, name): [] for name in ("skill", "re_skill", "tuned_skill", "pace_skill")}
    correlations["skill", "tuned_skill"] = []  # A ranking could repeat and yet foretell nothing.
    for _ in range(splits):
        halves = [
            {rank.id: rank for rank in rank_forgers([one for at in half for one in trials[at]])}
            for half in np.array_split(rng.permutation(len(trials)), 2)
        ]
        in_both = [forger for forger in halves[0] if forger in halves[1]]
        for names, found in correlations.items():
            skills = (
                [getattr(half[forger], name) for forger in in_both]
                for half, name in zip(halves, names, strict=True)
            )
            found.append(spearmanr(*skills).statistic)
    return {names: float(np.median(found)) for names, found in correlations.items()}
