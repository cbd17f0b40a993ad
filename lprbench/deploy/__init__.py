"""Recipes: a detector and an ensemble in one folder, ready to run."""
