# A pronouncing dictionary in dataset.path: a word and its phones on each line.
defaults: [/defaults_of/dataset/cmudict]
