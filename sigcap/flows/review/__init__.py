"""Reviewing a study or a data set: its signers, their takes and what needs attention.

Start at `state`. `signers` and `takes` make what it shows, and `jobs` is its background work.
`approving` is a reviewer's pass, for which `screening` checks imported takes.
"""
