# @package hydra
# With these defaults, each run gets its own folder under outputs/.
run:
  dir: outputs/${now:%Y-%m-%d_%H%M%S}
sweep:
  dir: multirun/${now:%Y-%m-%d/%H-%M-%S}
  subdir: ${hydra.job.num}
