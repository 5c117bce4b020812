"""Forger training's screens, which draw `flows.training`.

Start at `screen`, where a target is chosen once `trainee` has asked who is training. `practice`
takes the attempts, with the `scores` and their learning curve beside the pad.
"""
