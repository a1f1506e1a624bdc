# split.fraction of the words. split.by keeps groups, such as lexemes, together.
defaults: [/defaults_of/split/random]
