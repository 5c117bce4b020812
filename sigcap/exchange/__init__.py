"""Moving signatures between studies, data-set folders and programs.

Start at `loading`, which opens a path as a study or a `dataset.DataSet`; `scanning` finds and
labels a folder's takes, by a `manifest` or by `labelling`, and `identity` gives takes and people
their ids. `preview` says what was understood. `exporting` and `importing` are the two commands,
and `transfer` is what they share.

An export's takes are turned into bytes by `encoding`, named by `layouts` and saved by `writing`.
`columns` describes each column of its tables, whose cells come from `manifest`, `study_cells` and
`measuring`. `contents` counts the takes and `datasheet` puts the database into words, for the
`readme`, the `datapackage` and the report.
"""
