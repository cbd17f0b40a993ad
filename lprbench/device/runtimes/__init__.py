"""One adapter a runtime."""
