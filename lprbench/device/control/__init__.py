"""Starts and stops workers on a device. It needs only the standard library."""
