"""The review screen: a collection's signers, their takes, and what needs attention."""
