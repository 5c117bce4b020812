"""NFI's raw files as the samples that a calibrated pen would deliver."""

from pathlib import Path

import numpy as np

from sigcap.capture.samples import Calibration, Device, Sample, Source, pen_tilts

PEN = Device("NFI pen", Source.PEN, "xcb")
CALIBRATION = Calibration(0.125, 0.125, "sheet", "")
TAP_PX = 1.5 / CALIBRATION.mm_per_px_x  # The `tap_size` that a pad gives its recorder.

_PERIOD_MS = 5
_MM_PER_UNIT = 0.01
_OUT_OF_RANGE = -4  # In the pressure column. Such a row has no position, but takes its time.


def samples_of(path, start_s=1000.0, centre=(960.0, 540.0), calibration=CALIBRATION):
    """The file's samples at true size, with its hover, and a gap wherever the pen was out of range.

    The first touch comes at `start_s`, the ink's bounding box is centred on the pixel `centre`, and
    the last sample is in the air.
    """
    rows = np.array(Path(path).read_text().split()[2:], float).reshape(-1, 5)
    if rows[-1, 2] > 0 or rows[np.flatnonzero(rows[:, 2] > 0)[-1] + 1, 2] == _OUT_OF_RANGE:
        rows = rows[: np.flatnonzero(rows[:, 2] > 0)[-1] + 1]
        rows = np.vstack((rows, rows[-1] * (1, 1, 0, 1, 1)))
    x, y, pressure, azimuth, altitude = rows.T
    contact, in_range = pressure > 0, pressure != _OUT_OF_RANGE
    stamps = round(start_s * 1000) + (np.arange(len(rows)) - contact.argmax()) * _PERIOD_MS

    def pixels(values, middle, mm_per_px):
        inked = values[contact]
        return middle + (values - (inked.min() + inked.max()) / 2) * _MM_PER_UNIT / mm_per_px

    is_junk = (np.abs(azimuth) > 3600) | (altitude <= 0) | (altitude > 900)
    columns = (
        stamps,
        stamps * 10**6,
        np.full(len(rows), -1),
        pixels(x, centre[0], calibration.mm_per_px_x),
        pixels(-y, centre[1], calibration.mm_per_px_y),
        (pressure / 1023).clip(0, 1),
        *pen_tilts(azimuth / 10, np.where(is_junk, 90, altitude / 10)),
        np.zeros(len(rows)),
        contact.astype(int),
        contact,
        ~np.append(False, in_range[:-1]),
    )
    return list(map(Sample, *(column[in_range].tolist() for column in columns)))
