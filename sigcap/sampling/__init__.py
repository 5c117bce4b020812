"""From points at any rate, with any clock, to 100 Hz: for capture and import alike."""
