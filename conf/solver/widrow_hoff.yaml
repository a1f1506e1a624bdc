# Learning event by event.
defaults: [/defaults_of/solver/widrow_hoff]
