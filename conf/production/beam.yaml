# A beam search over a learnt model of the next token.
defaults: [/defaults_of/production/beam]
