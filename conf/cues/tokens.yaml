# Pairs of the tokens that cues.separator divides, such as phones.
defaults: [/defaults_of/cues/tokens]
