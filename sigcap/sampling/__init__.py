"""From points at any rate and with any clock to 100 Hz, for capture and import alike.

Start at `resampling.resample`. It has `clock` repair the timestamps, `grid` share the 100 Hz points
among the strokes, and `filters` smooth the input of faster devices. In this package a *step* is the
interval between two consecutive samples, so an array of steps is one shorter than one of samples.
"""
