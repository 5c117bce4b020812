"""Checking and calibrating a tablet. It draws `flows.tablet`.

Start at `screen`. `readings` lists the results, `calibrating` is the calibration card, and
`printing` makes the PDF sheets that are laid on the tablet.
"""
