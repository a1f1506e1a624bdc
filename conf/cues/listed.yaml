# The cues that a column lists for each word, with cues.separator between them.
defaults: [/defaults_of/cues/listed]
