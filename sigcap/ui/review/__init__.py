"""The review screen, which draws `flows.review`.

Start at `screen`, whose tables are defined in `columns`. `takes_pane` is its right half, made of
`thumbnails` and `player`.
"""
