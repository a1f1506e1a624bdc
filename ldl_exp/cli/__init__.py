"""The ldl-exp command."""
