"""Darknet networks: one builder for our layer tables and for users' cfg files."""
