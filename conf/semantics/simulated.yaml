# Sums of a random vector for each feature, with noise.
defaults: [/defaults_of/semantics/simulated]
