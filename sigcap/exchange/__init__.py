"""Moving signatures between studies, data-set folders and programs.

Start at `loading`, which opens a path as a study or a `dataset.DataSet`; `scanning` finds and
labels a folder's takes, by a `manifest` or by `labelling`, and `identity` gives takes and people
their ids. `preview` says what was understood. `exporting` and `importing` are the two commands,
and `transfer` is what they share.
An export is written by `writing`, named by `layouts` and listed in its `manifest`.
"""
