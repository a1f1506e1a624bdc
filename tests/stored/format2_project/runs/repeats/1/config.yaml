seed: 1
similarity: correlation
evaluate:
- train
- heldout
top_k: 5
group_by: []
measures: false
semantic_density_n: 8
save_model: false
candidates_csv: false
dataset:
  kind: table
  name: table
  form: Word
  features:
  - Lexeme
  - Person
  - Number
  - Tense
  feature_separator: ;
  frequency: null
  decimal: null
  filter: []
  variants: null
  path: repeats.csv
  encoding: utf-8-sig
  worksheet: null
  header: null
  quotes: true
cues:
  kind: letters
  column: null
  components: null
  'n': 3
  separator: null
  boundary: '#'
  bind_marks: true
semantics:
  kind: simulated
  composed: false
  normalise: null
  dimensions: 12
  lexeme_sd: 4.0
  lexeme_mean_sd: 1.0
  inflection_sd: 4.0
  inflection_mean_sd: 1.0
  noise_sd: 1.0
  lexemes: []
solver:
  kind: endstate
  ridge: 0.02
scorer:
  kind: synthesis
split:
  kind: careful
  fraction: 0.3
  cues: []
production:
  build:
    kind: build
    candidates: 15
    transitions: training
    budget: 1000000
    shortlist: 100
    longest: null
    neighbors: 15
compute:
  memory_mb: 512.0
  threads: null
tracking:
  enabled: true
  experiment: ldl_exp
  name: repeats
origin:
  dataset.sha256: b11b571174dac1f0778295946e921d0358f2c7ef0698a7b1726ff9f9b2a17042
  version.code: b533f998e57c0e25
