"""Exporting models to artefacts, and checking them."""
