"""Synthetic signers and forgers, for the demo, for training targets and for tests.

Start at `signer.SyntheticSigner`. `script` invents the shape of a signature, and `gesture` turns it
into pen movement. `corpus` makes a whole database, and `recording` the pen events for a take.
Do not report a verifier's error rates from these signatures.
"""

from sigcap.synthetic.corpus import synthetic_corpus, synthetic_people
from sigcap.synthetic.recording import as_recording
from sigcap.synthetic.signer import SyntheticSigner

__all__ = ["SyntheticSigner", "as_recording", "synthetic_corpus", "synthetic_people"]
