# Networks that pass once through a shuffled sequence with a copy of each word for each of its counts.
defaults: [deep]

order: frequency
epochs: 1
batch: 512
checks: 20
