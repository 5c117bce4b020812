"""A collection: its protocol, its schedule, its people's consent and the file that holds it."""
