"""Real Weka in a worker process, its options and text, and the native replay of its miners."""
