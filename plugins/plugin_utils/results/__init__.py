"""A results folder, as a run opens, fills and closes it."""
