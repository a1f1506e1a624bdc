"""A model of the next token given a meaning and the tokens so far, and a beam search over it."""
