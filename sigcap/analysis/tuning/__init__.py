"""Measuring the quality checks and the enrolment verdict on a corpus.

`thresholds.tune_checks` is behind `sigcap tune-checks`, and runs on the good and bad takes that
`trials` makes. `visits` replays whole visits, for its `--visits`.
`discard.error_versus_discard` is behind `sigcap tune-verdict`.
"""
