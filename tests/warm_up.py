"""Importing this loads the kernels, after compiling any that are not yet on disk."""

from sigcap.flows.jobs import warm_up

warm_up()
