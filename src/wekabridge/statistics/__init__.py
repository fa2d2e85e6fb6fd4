"""Tests, redundancy and recommendation, on counts and item ids."""
