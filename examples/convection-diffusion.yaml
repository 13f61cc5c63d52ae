# Heat that is made evenly in a square with cold walls, and carried along by a wind.
# The solver and the preconditioner are chosen from the matrix, unless they are named here.
kind: linear.solve
name: convection and diffusion on 12 x 12
tags: [example]
spec:
  matrix: { file: convection-diffusion.mtx }
  rhs: ones
  tolerance: 1e-10
