# @package _global_
# Table 9 with the settings that we infer the paper used for held-out words: tolerance, and the transitions of all
# forms, held-out ones included.
defaults:
  - table9

evaluate: [heldout]
production:
  learn: {max_tolerated: 2, tolerance: -0.1, transitions: all_forms}
  build: {transitions: all_forms}
