"""The SQLite file under a study. Start at `store`, and see `schema.sql` for the tables.

`connection` opens and locks a file, `database` reads and writes its `tables`, and `upgrade` does
both for format 1. `blobs` keeps pen data, in the layouts of `packing`. `rules` says which takes
count, and `tallies` and `derived_cache` keep values derived from those. `kept_results` keeps an
analysis's outside the file.

One mechanism brings copies together, in a merge, an import, a repair or a withdrawal's pass over
the backups: `absorbing` takes in their rows, and then `uniting`, `refiling` and `erasing` make them
agree. `recovery` uses it to put back what a study lacks, from its `ledger` and its `backups`.
Nothing here knows `Study`.
"""
