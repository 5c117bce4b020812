"""The review screen, which draws `flows.review`.

Start at `screen`, which has the tables. `takes_pane` is its right half, made of `thumbnails`
and `player`. `approving` is the screen of a reviewer's pass.
"""
