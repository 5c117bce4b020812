"""From raw pen samples to a `Signature`, without Qt.

Start at `samples`, which defines the types. `recorder` cuts the stream of samples into takes, and
`derive` turns a take into its signature once its `glitches` are mended.

Before the recorder, `contact` says whether the pen touches and `pen_choice` which pen is recorded.
The recorder builds on `live_clock`, `strokes` and `gesture`. `calibration` gives the scale from
pixels to millimetres, from the corners that `taps` reads. `sheets` gives the layout of the paper
sheets, and `health` the readings of the tablet check.
"""
