# dataset.path, or dataset.language. The data is by the UniMorph contributors; each repository states its licence.
defaults: [/defaults_of/dataset/unimorph]
