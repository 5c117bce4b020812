"""Small synthetic corpora, as studies and as folders."""

from dataclasses import replace

from sigcap.corpus import Corpus, Take, Writer
from sigcap.exchange.exporting import export
from sigcap.study.importing import import_corpus
from sigcap.synthetic import SyntheticSigner
from tests.study.collecting import new_study


def takes_of(name, signatures, session=1):
    return tuple(Take(f"{name}-{session}-{i}", each, session) for i, each in enumerate(signatures))


def signing_in(durations, *, start=0, session=1, first_seed=0):
    """Writers "1", "2", ... who take so many seconds to sign: 1 makes a Goat, 4 a low PE."""
    writers = []
    for number, seconds in enumerate(durations, 1):
        signatures = SyntheticSigner(first_seed + number, duration=seconds).sign(5, start=start)
        writers.append(Writer(str(number), takes_of(number, signatures, session)))
    return Corpus.of("timed", writers)


def in_two_sessions(first, second):
    later = signing_in(second, start=5, session=2)
    writers = (
        replace(writer, genuine_takes=writer.genuine_takes + later[name].genuine_takes)
        for name, writer in signing_in(first).items()
    )
    return Corpus.of("twice", writers)


def as_study(corpus, parent):
    study = new_study(parent, "imported")
    import_corpus(study, corpus, "synthetic")
    return study


def as_folder(corpus, parent):
    with as_study(corpus, parent) as study:
        export(study, parent / "data-set")
    return parent / "data-set"
