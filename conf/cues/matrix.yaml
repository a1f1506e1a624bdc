# Any real-valued C: one row per word in cues.path.
defaults: [/defaults_of/cues/matrix]
