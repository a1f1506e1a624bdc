# A CoNLL-U treebank: dataset.path is a file or a directory, and dataset.unit is type or token.
defaults: [/defaults_of/dataset/conllu]
