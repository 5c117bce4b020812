"""From raw pen samples to a Signature: the end of a take, true time, true millimetres."""
