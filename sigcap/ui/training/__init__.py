"""Forger training's screens, which draw `flows.training`.

Start at `screen`, where a trainee and a target are chosen. `practice` takes the attempts, with
the `scores` and their learning curve beside the pad.
"""
