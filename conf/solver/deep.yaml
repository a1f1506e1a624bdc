# Networks in place of F and G, trained by epochs.
defaults: [/defaults_of/solver/deep]
