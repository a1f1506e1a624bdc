# Synthesis by analysis: the correlation of a form's predicted meaning with the intended one.
defaults: [/defaults_of/scorer/synthesis]
