"""The commands. Each imports its machinery when it runs, which keeps --help quick."""
