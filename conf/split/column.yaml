# split.column says train or heldout, or has the value split.heldout.
defaults: [/defaults_of/split/column]
