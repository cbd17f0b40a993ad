"""Suites, platforms, the plan, and launching workers."""
