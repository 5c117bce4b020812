"""The pad, and getting unaltered pen samples out of Qt.

Start at `pad`. It gets its samples from `listener`, and draws `ink` over a `guide`. `platforms` and
`windows` hold what differs between operating systems, `screens` describes the monitors, and
`second_screen` moves the pad to a monitor of its own.
"""
