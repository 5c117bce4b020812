"""Reading and writing single signature files, with one module for each format.

Start at `registry`, with `read_file` and the table of formats. A format's module offers `read`,
`resembles` (could a file that begins with these bytes be one?), and perhaps `write` and `label`
(what a file's name says of it). `read` gives `points.FilePoints`: the columns, and what the file
states about them. `reading` makes a signature of those by the same rules for every format, with
what the user states (`options`) and the guesses in `units`. The formats share `parsing` (limits,
errors, rows of numbers), `tables` (CSV), `labels` and `serializing`. Whole folders are the job of
`sigcap.exchange`.
"""
