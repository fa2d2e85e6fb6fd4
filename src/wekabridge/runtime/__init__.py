"""Compilation, threads and progress: what every kernel needs to run."""
