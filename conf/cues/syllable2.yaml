# Pairs of syllables, each of which ends after one of cues.vowels.
defaults: [/defaults_of/cues/syllables]
