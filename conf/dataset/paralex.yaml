# A Paralex dataset: dataset.path is its folder or its .package.json.
defaults: [/defaults_of/dataset/paralex]
