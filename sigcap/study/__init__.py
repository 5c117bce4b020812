"""Protocols, the schedule, the study file, consent and withdrawal."""
