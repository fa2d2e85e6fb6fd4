"""Claims against recounts, and written files against their read-back."""
