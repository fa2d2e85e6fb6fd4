"""What a source means: options, inference, the plan and its execution."""
