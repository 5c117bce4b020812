"""Whose signature a file holds, going by its path.

Start at `paths`. `pattern` applies what the user states. Otherwise `layout` infers the labels from
all of a data set's paths together: `letters` spells out their abbreviations, `clues` takes them
apart, and `stems` finds a writer in a file's name. `doubts` says where the result may be wrong.
What the words in one name mean is in `formats.names`.
"""
