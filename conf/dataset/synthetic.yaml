# An invented verb paradigm, with 288 forms for each of dataset.lexemes.
defaults: [/defaults_of/dataset/synthetic]
