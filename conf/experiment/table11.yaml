# @package _global_
# Table 11: as Table 10, with a tenth held out. Give the vectors with semantics.path=FILE.
defaults:
  - _paper
  - override /semantics: embeddings
