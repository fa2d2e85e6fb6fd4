"""Ragged arrays, texts, set indexes and counting. Arrays in, arrays out."""
