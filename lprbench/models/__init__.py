"""The catalogue, its networks and their weights."""
