"""Reading and writing single signature files, with one module for each format.

Start at `registry`, which has `read` and the table of formats. A format's module offers `read`,
`resembles` (could a file that begins with these bytes be one?), and perhaps `write` and `label`
(what a file's name says of it). They share `parsing` (limits, errors, rows of numbers), `tables`
(CSV), `units`, `labels` and `serializing`. Whole folders are the job of `sigcap.exchange`.
"""
