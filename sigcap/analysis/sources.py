"""The takes that an analysis works on, whether it was given a study or a corpus."""

from sigcap.corpus import Corpus
from sigcap.errors import SigcapError
from sigcap.exchange.measuring import publishable_norms
from sigcap.study.study import Study


def corpus_of(source: Study | Corpus, *, published_only: bool = False) -> Corpus:
    """Only a study can leave out what may not be published: a corpus that has any is refused."""
    if isinstance(source, Study):
        corpus = source.corpus(published_only=published_only)
        if published_only:
            corpus.norms = publishable_norms(corpus)
        return corpus
    if published_only and source.unpublished:
        raise SigcapError(
            f"{source.name} holds takes that may not be published: export it, which leaves them "
            "out, and analyse the export."
        )
    return source
