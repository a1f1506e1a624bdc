# Train on every word.
defaults: [/defaults_of/split/none]
