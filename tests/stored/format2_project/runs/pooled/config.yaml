seed: 1
similarity: correlation
evaluate:
- train
- heldout
top_k: 5
group_by: []
measures: false
semantic_density_n: 8
save_model: true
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
  path: verbs.csv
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
  kind: none
production:
  learn:
    kind: learn
    candidates: 15
    transitions: training
    budget: 1000000
    shortlist: 100
    longest: null
    threshold: 0.01
    tolerance: -0.1
    max_tolerated: 0
    activation: null
stimuli:
  path: trials.csv
  form: Stimulus
  prime: null
  participant: null
  measures:
  - L1Shat
  - L1Chat
  learn: false
  rate: 0.001
  production_rate: null
  nonword: []
  ignore_case: null
  encoding: utf-8-sig
  worksheet: null
  quotes: true
  decimal: null
behaviour:
  column: RT
  measures: []
  filter: []
  folds: 10
  heldout: null
compute:
  memory_mb: 512.0
  threads: null
tracking:
  enabled: true
  experiment: ldl_exp
  name: pooled
origin:
  dataset.sha256: f0eb5d6a0c7a0152b2b26dd0696b283b6a2956b973892fad1f3ae9c9129504d6
  stimuli.path.sha256: d02c6c20a0bc1efe634db55f97fdec9bc9b3d5f173188fedf58ef00ec0ed03c2
  version.code: b533f998e57c0e25
