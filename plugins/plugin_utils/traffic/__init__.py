"""Captures, the built-in trace, and the plan for replaying them."""
