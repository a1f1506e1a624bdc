# The settings outside the groups. A saved config.yaml is laid over this file when a run is repeated.
# Every default stands in a class: `ldl-exp --cfg job` prints them, and docs/configuration.md explains them.
defaults:
  - /defaults_of/run
  - override /hydra/job_logging: none
  - override /hydra/hydra_logging: none

hydra:
  output_subdir: null
  job:
    name: ldl-exp
    chdir: false
  sweeper:
    params: {}  # Hydra's own default, null, takes no key from the command line
  run:
    dir: runs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: runs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-sweep
    subdir: ${hydra.job.num}
