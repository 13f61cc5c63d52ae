# One job on four MPI ranks, each with a GPU or a share of the cores. `--ranks N` takes another number.
# For a billion particles, give perSide: 1024, a box of 1000 and 16 GPUs of 80 GB or more.
kind: nbody.evolve
name: the cosmic web on four ranks
tags: [example]
seed: 1
ranks: 4
spec:
  particles:
    cosmological: { perSide: 64, redshift: 49 }
  box: 128 # Mpc/h
  finalRedshift: 0
  outputRedshifts: [1]
  measure:
    - type: power
    - type: halos
