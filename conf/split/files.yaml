# The files split.train and split.heldout.
defaults: [/defaults_of/split/files]
