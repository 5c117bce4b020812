"""A study's screens, apart from the visit itself. They draw `flows.open_study`.

Start at `home`, which holds the table of `people` and opens `dialogs`. `visits` leads through
`consent` to a visit. `new` is the form that creates a study.
"""
