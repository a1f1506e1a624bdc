# Triples of syllables.
defaults: [syllable2]

n: 3
