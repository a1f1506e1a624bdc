# split.fraction of the words, whose cues and features all stay in training.
defaults: [/defaults_of/split/careful]
