"""Results for people: in the terminal, as a page, and as CSV."""
