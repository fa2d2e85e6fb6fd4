"""The native miners."""
