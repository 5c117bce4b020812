"""Checking and calibrating a tablet. It draws `flows.tablet`.

Start at `screen`. `calibrating` is its calibration card.
"""
