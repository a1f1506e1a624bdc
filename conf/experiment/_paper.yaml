# @package _global_
# What the tables of van de Vijver, Uwambayinema and Chuang (2024) share.
defaults:
  - override /dataset: kinyarwanda

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      cues: letter3,syllable2,syllable3
