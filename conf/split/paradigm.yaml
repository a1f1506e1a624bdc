# split.cells, split.lexemes, or those cells of those lexemes.
defaults: [/defaults_of/split/paradigm]
