"""The commands. Start at `main`, which gathers them from the other modules.

`options`, `opening` and `output` hold what they share. Each command imports what it needs only
when it runs, which keeps --help quick.
"""
