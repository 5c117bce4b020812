"""Checking and calibrating a tablet. It draws `flows.tablet`.

Start at `screen`. `calibrating` is its calibration card. `daily_check` comes before a day's first
visit, and draws `flows.daily_check`.
"""
