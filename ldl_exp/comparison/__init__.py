"""Tables, tests and plots across runs."""
