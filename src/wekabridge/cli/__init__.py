"""The command line: arguments in, public API called, text out."""
