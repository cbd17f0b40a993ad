def errors() -> None:
    """Placeholder."""
