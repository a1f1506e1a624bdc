# The end state, with each word weighed by dataset.frequency.
defaults: [/defaults_of/solver/frequency]
