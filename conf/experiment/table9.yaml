# @package _global_
# Table 9: a tenth held out, with the settings that the paper states. Held-out forms shape nothing.
defaults:
  - _paper

published:
  letter3:
    {train/comprehension: 95.8, train/learn: 82.2, train/build: 77.1,
     heldout/comprehension: 98.2, heldout/learn: 67.0, heldout/build: 53.6}
  syllable2:
    {train/comprehension: 97.9, train/learn: 92.6, train/build: 89.0,
     heldout/comprehension: 98.9, heldout/learn: 84.9, heldout/build: 42.8}
  syllable3:
    {train/comprehension: 98.8, train/learn: 98.2, train/build: 99.1,
     heldout/comprehension: 98.9, heldout/learn: 80.4, heldout/build: 7.2}
