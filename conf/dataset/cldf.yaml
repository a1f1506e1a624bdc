# A CLDF wordlist: dataset.path is its folder or its metadata.json.
defaults: [/defaults_of/dataset/cldf]
