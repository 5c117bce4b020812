"""Checking and calibrating a tablet, and the sheets to print for it."""
