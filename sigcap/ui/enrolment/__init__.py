"""The enrolment check: five signatures, and a verdict that a clerk can act on."""
