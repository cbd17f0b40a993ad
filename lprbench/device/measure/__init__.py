"""Clocks and sensors."""
