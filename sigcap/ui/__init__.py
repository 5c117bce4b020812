"""The window: the only package that imports Qt.

Start at `app`, which opens the main window (`shell`) on the start screen (`start`). `navigation`
opens the other screens, which have a subpackage each. `pen` turns tablet events into takes,
`widgets` holds the shared parts, `printing` makes sheets, and `slip` slips. `reading` asks how to
read a data set. `file_opener` takes the studies that macOS hands over.
`worker` runs jobs in the background.
"""
