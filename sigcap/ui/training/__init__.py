"""Forger training: choosing a target, and practising it."""
