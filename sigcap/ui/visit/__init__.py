"""The screen on which one person signs and forges."""
