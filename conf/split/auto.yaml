# The default: careful, or none in a run with stimuli or behaviour, unless it changes a setting of the split.
defaults: [careful]
