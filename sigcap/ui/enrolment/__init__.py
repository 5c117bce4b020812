"""The enrolment check: five signatures, and a verdict that a clerk can act on.

Start at `screen`, which draws a `flows.enrolment.Enrolment` on two pages, `signing` and `verdict`.
"""
