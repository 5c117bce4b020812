"""Studies to export, and what it means for two corpora to be the same."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose

from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.signature import Signature
from sigcap.study.importing import import_corpus
from sigcap.synthetic import SyntheticSigner
from tests.study.collecting import new_study, short


def study_of(folder, *writers):
    with new_study(folder, "source", short(allow_mouse=True)) as study:
        import_corpus(study, Corpus.of("source", writers), "test")
        return study.path


def awkward_writers():
    """Gaps of each kind, absent channels, odd units, and names that mean something to software."""
    signer = SyntheticSigner(2, duration=3)
    t, x, y, pressure, azimuth, altitude = signer.gesture(0).points(200)
    plain = signer.sign(1)[0]
    inked = pressure > 0
    lost = (t < 0.3) | (t > 0.42)
    kinds = [
        plain,
        Signature.from_points(t[inked], x[inked], y[inked], pressure[inked], in_mm=True),
        Signature.from_points(t[lost], x[lost], y[lost], pressure[lost], in_mm=True),
        replace(plain, pressure=None),
        replace(plain, pressure=None, azimuth=None, altitude=None),
        replace(plain, x=plain.x - 500, y=plain.y + 5000),
        Signature.from_points(t, x, y, pressure, azimuth=azimuth, altitude=altitude, in_mm=True),
    ]
    assert (kinds[1].bridged & ~kinds[1].contact).any()
    assert (kinds[2].bridged & kinds[2].contact).any()

    def writer(name, signatures, forger):
        own = (
            Take(f"{name}{n}", s, 1 + n // 4, device="=Pen, 2") for n, s in enumerate(signatures)
        )
        forged = Take(f"{name}f", signatures[1], 3, forger, ForgeryKind.TRACED, source="mouse")
        return Writer(name, tuple(own), (forged, Take(f"{name}g", signatures[0])))

    def scaled(factor):
        return [replace(s, x=s.x * factor, y=s.y * factor, in_mm=False) for s in kinds[:5]]

    return [
        writer("=1+1", kinds * 4, "../up"),
        writer("../up", scaled(1e-3), "CON"),
        writer("Zoë", scaled(5000), "zoë"),
        writer("zoë", kinds[:2], "'-x"),
        writer("README", kinds[:2], "raw"),
        writer("raw", kinds[:2], "genuine"),
    ]


def labels(writer):
    return [
        [(take.session, take.forger, take.kind, take.device, take.source) for take in takes]
        for takes in (writer.genuine_takes, writer.forged_takes)
    ]


def assert_same(corpus, original):
    assert list(corpus) == list(original)
    for name, source in original.items():
        copy = corpus[name]
        assert labels(copy) == labels(source)
        for pair in zip(
            copy.genuine + copy.forgeries, source.genuine + source.forgeries, strict=True
        ):
            _assert_alike(*pair)


def _assert_alike(copy, source):
    assert copy.in_mm == source.in_mm
    assert copy.contact.tolist() == source.contact.tolist()
    assert copy.bridged.tolist() == source.bridged.tolist()
    tolerance = 0.01 if source.in_mm else source.radius / 1000
    assert_allclose([copy.x, copy.y], [source.x, source.y], rtol=0, atol=tolerance)
    for name, tolerance in (("pressure", 0.0005), ("azimuth", 0.051), ("altitude", 0.051)):
        ours, theirs = getattr(copy, name), getattr(source, name)
        assert (ours is None) == (theirs is None)
        if ours is not None:
            assert np.abs((ours - theirs + 180) % 360 - 180).max() <= tolerance
