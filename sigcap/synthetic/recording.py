"""A synthetic signature as the pen events that would have produced it."""

import numpy as np

from sigcap.capture.samples import SAMPLE, Calibration, Device, Frame, Recording, Source, pen_tilts
from sigcap.signature import RATE_HZ, Signature
from sigcap.synthetic.corpus import DEVICE_NAME

_MM_PER_PX = 0.125
_FRAME = Frame(0, 0, 960, 480)


def as_recording(signature: Signature) -> Recording:
    """The pen events that a calibrated 100 Hz tablet would deliver for a signature.

    A study stores recordings, so this is how a synthetic signature gets into one.

    Parameters
    ----------
    signature : Signature
        Its positions are taken as millimetres, and centred in a frame of 120 x 60 mm.

    Returns
    -------
    Recording
        One sample a point, from a device whose source is ``synthetic``.

    Examples
    --------
    >>> from sigcap.synthetic import SyntheticSigner, as_recording
    >>> signature = SyntheticSigner(1).sign(1)[0]
    >>> recording = as_recording(signature)
    >>> recording.device.name, len(recording.samples) == len(signature)
    ('Synthetic pen', True)
    """
    samples = np.zeros(len(signature), SAMPLE)
    samples["stamp_ms"] = np.arange(len(signature)) * 1000 // RATE_HZ
    samples["arrival_ns"] = samples["stamp_ms"] * 1_000_000
    samples["precise_ns"] = -1
    x, y = signature.x / _MM_PER_PX, -signature.y / _MM_PER_PX
    samples["x"] = x + (_FRAME.width - x.min() - x.max()) / 2
    samples["y"] = y + (_FRAME.height - y.min() - y.max()) / 2
    samples["contact"] = samples["buttons"] = signature.contact
    samples["pressure"] = signature.contact if signature.pressure is None else signature.pressure
    if signature.azimuth is not None and signature.altitude is not None:
        samples["x_tilt"], samples["y_tilt"] = pen_tilts(signature.azimuth, signature.altitude)
    calibration = Calibration(_MM_PER_PX, _MM_PER_PX, method="synthetic", screens="")
    return Recording(samples, Device(DEVICE_NAME, Source.SYNTHETIC), calibration, _FRAME)
