"""Speed and memory beside peers, with equal results checked. See docs/benchmarks.md."""
