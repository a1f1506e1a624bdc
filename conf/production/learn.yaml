# JudiLing's learn_paths: cues that have positional support.
defaults: [/defaults_of/production/learn]
