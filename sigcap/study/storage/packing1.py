"""Reading the pen data of a format 1 study, as sigcap 0.1.0 wrote it. All is little-endian.

`signatures.points` holds the number of points (32 bits); a byte with a bit for each of x, y,
pressure, azimuth and altitude; a byte that is 1 for millimetres; two of padding; each channel
present as 64-bit floats; contact, then bridged, as a byte a point; and a CRC-32 of all that.

`recordings.samples` is zlib of the first byte of every sample, then the second, and so on.
`recordings.setup` is the JSON of a `RecordingSetup`.
"""

import struct
import zlib

import numpy as np

from sigcap.capture.samples import SAMPLE, Capture
from sigcap.signature import Signature
from sigcap.study.storage.recording_setup import RecordingSetup

_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude")
_HEADER = struct.Struct("<IB?2x")


def unpack_format1_signature(points: bytes) -> Signature:
    """Raises ValueError if the bytes are damaged."""
    if not isinstance(points, bytes) or len(points) < _HEADER.size + 4:
        raise ValueError("The signature is missing or cut short.")
    if zlib.crc32(memoryview(points)[:-4]) != int.from_bytes(points[-4:], "little"):
        raise ValueError("The signature fails its checksum.")
    length, present, in_mm = _HEADER.unpack_from(points)
    names = [name for bit, name in enumerate(_CHANNELS) if present >> bit & 1]
    values = np.frombuffer(points, "<f8", len(names) * length, _HEADER.size)
    flags = np.frombuffer(points, bool, 2 * length, _HEADER.size + values.nbytes)
    channels = {name: values[i * length : (i + 1) * length] for i, name in enumerate(names)}
    return Signature(contact=flags[:length], bridged=flags[length:], in_mm=in_mm, **channels)


def unpack_format1_recording(blob: bytes, signature: Signature) -> Capture:
    """From the set-up, a zero byte and the samples. Raises ValueError if they are damaged."""
    setup_json, _, samples = blob.partition(b"\0")
    try:
        setup = RecordingSetup.from_json(setup_json)
        layout = np.dtype(setup.layout)
        planes = np.frombuffer(zlib.decompress(samples), np.uint8).reshape(layout.itemsize, -1)
        return setup.capture(np.frombuffer(planes.T.tobytes(), layout).astype(SAMPLE), signature)
    except (zlib.error, TypeError, ValueError) as error:
        raise ValueError("The recording is damaged.") from error
