"""A sweep on the controller: its plan, its results folder and its schedule."""
