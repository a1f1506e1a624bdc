# A spreadsheet in dataset.path with a row per lexeme and a column per cell.
defaults: [/defaults_of/dataset/wide]
