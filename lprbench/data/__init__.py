"""Labelled plates: records, one reader a layout, and synthetic plates."""
