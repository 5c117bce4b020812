"""The studies that set the checks' thresholds and test whether discarding takes pays."""
