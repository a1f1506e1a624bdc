# Word vectors from semantics.path, or fastText's for semantics.language, looked up by semantics.key.
defaults: [/defaults_of/semantics/embeddings]
