"""The screen on which one person signs and forges. It draws a `flows.visit.Visit`.

Start at `screen`, which forwards the pen and the keys to the flow. `signer_view` is the part that
can move to a second monitor. `thumbnails` shows the takes, `question` the first query, and
`operator_view` the rest: profile, messages and progress.
"""
