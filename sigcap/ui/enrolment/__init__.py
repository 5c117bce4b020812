"""The enrolment check: five signatures, and a verdict that a clerk can act on.

Start at `screen`, which draws a `flows.enrolment.Enrolment` on two pages, `signing` and `verdict`.
`verification` is the screen that later checks one signature against a saved enrolment.
"""
