"""Synthetic signers and forgers, for the demo, for training targets and for tests."""

from sigcap.synthetic.corpus import synthetic_corpus, synthetic_people
from sigcap.synthetic.recording import as_recording
from sigcap.synthetic.signer import SyntheticSigner

__all__ = ["SyntheticSigner", "as_recording", "synthetic_corpus", "synthetic_people"]
