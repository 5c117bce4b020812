"""The SQLite file under a study. Start at `store`."""
