"""What is derived from results: fusion and rankings."""
