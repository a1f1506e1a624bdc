# Editing known forms of the lexeme. It is a neural network, and not linear LDL.
defaults: [/defaults_of/production/analogy]
