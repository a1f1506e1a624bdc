# Each of split.k parts in turn. split.by keeps groups, such as lexemes, together.
defaults: [/defaults_of/split/kfold]
