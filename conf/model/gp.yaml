# An exact Gaussian process with error bars, for molecules and plain tables of up to 15,000 rows.
_target_: foldbook.models.gp.process.gp
kernel: auto  # tanimoto, minmax, matern, or a sum such as minmax+matern; auto is tanimoto+matern as the columns allow
amplitude: null  # the variance of each term, in the target's units; null to fit it
noise: null  # the variance of a measurement; null to fit it
mean: fitted  # or average, which only centres the target
warp: auto  # for a plain table: logs (of skewed columns), ranks or none; auto is logs for a quantity, ranks for classes
space:
  kernel: {choices: [auto, tanimoto, matern, tanimoto+matern]}
