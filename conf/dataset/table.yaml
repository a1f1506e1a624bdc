# Your own spreadsheet: dataset.path, .form and .features.
defaults: [/defaults_of/dataset/table]
