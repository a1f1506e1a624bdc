# One row per word in semantics.path.
defaults: [/defaults_of/semantics/matrix]
