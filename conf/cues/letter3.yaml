# Letter trigrams. cues.n sets another size.
defaults: [/defaults_of/cues/letters]
