"""Forger training.

Start at `state`, the choice of a trainee and one of the `targets`. `practice` takes their attempts
and has `scoring` judge them. `trainee` reads their learning curves, and `words` has the text.
"""
