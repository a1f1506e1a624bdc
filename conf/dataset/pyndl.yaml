# An event file of pyndl, in dataset.path. It goes with cues=listed.
defaults: [/defaults_of/dataset/pyndl]
