# The end state of learning: ridge regression.
defaults: [/defaults_of/solver/endstate]
