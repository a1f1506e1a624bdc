# JudiLing's build_paths: the cues of the nearest training words.
defaults: [/defaults_of/production/build]
