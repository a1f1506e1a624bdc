# The row numbers that split.path lists, one on each line.
defaults: [/defaults_of/split/rows]
