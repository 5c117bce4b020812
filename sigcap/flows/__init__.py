"""Each screen's state and rules, in plain Python. The widgets in `sigcap.ui` draw and forward.

Start at `visit`, which takes a signer through the protocol and has `live_checks` check each take.
`open_study` is the study around those visits, and `profiles` its stored measures. `enrolment`,
`verification`, `training`, `tablet`, `daily_check` and `review` are the other screens, and `demo`
makes the demo study. `jobs` says how any of them has work done in a background process.
"""
