"""The public functions: coerce the input, choose the route, call down."""
