"""Looking over a study or a data-set folder: its signers, their takes and what needs attention."""
