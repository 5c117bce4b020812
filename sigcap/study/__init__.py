"""A study: one SQLite file with a protocol, its signers and their takes. Start at `study`.

`study.Study` opens the file, and its attributes do the work:

- `signers` enrols people under their `codes`, and records their consent, `details` and `replies`.
- `schedule` says which take comes next, with `assignments` for who forges whom.
- `takes` saves takes, `take_reading` reads them back, and `take_editing` changes their records.
- `overview` reports progress, and `corpus_reader` reads the counted takes for analysis.
- `copies` records all that holds a signer's data outside the study.
- `description` is what the study says of itself, and `operators` says who ran a visit.

`protocol`, `records` and `errors` hold the types that callers pass in and get back. A protocol has
`tasks`, `questions` and `translations`, made of `protocol_fields`; `amendments` give it `versions`.

`importing` (with `relabelling`), `merge` (both with `reconciling`), `reassigning`, `withdrawal`,
`integrity` and `repair` each do one operation on a whole study. `storage` is the file itself, and
only this package imports it.
"""
