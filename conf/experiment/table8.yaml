# @package _global_
# Table 8: all words, simulated meanings.
defaults:
  - _paper
  - override /split: none

published:
  letter3: {train/comprehension: 96.4, train/learn: 82.0, train/build: 78.8}
  syllable2: {train/comprehension: 98.6, train/learn: 94.5, train/build: 89.3}
  syllable3: {train/comprehension: 99.8, train/learn: 99.5, train/build: 99.9}
