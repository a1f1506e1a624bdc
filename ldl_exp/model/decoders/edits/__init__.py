"""A model of the edits that turn one form of a lexeme into another, and a search over them."""
