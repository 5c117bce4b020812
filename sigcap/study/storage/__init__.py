"""The SQLite file under a study. Start at `store`, and see `schema.sql` for the tables.

`connection` opens and locks the file, and `blobs` packs pen data. `rules` says which takes count;
`tallies` and `profile_cache` keep values derived from those. `backups`, `recovery` and `erasing`
copy, rebuild and purge a study. Nothing here knows `Study`.
"""
