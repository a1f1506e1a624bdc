# @package _global_
# Table 10: the verbs that have a word2vec vector. Give the vectors with semantics.path=FILE.
defaults:
  - _paper
  - override /semantics: embeddings
  - override /split: none

published:
  letter3: {train/comprehension: 82.0, train/learn: 89.7, train/build: 75.6}
  syllable2: {train/comprehension: 92.7, train/learn: 97.4, train/build: 86.2}
  syllable3: {train/comprehension: 98.6, train/learn: 99.5, train/build: 91.8}
