"""Synthetic signers and forgers, for the demo, for training targets and for tests."""
