# The lid-driven cavity at Re 1000. The probes stand at the extremes of the velocity on the two centre lines, for which
# Botella and Peyret give u = -0.3886, v = 0.3769 and v = -0.5271.
kind: cfd.flow
name: cavity at Re 1000
tags: [example]
spec:
  mesh:
    box: { min: [0, 0], max: [1, 1], cells: [96, 96], grading: 4 }
  fluid: { density: 1, viscosity: 0.001 }
  boundaries:
    - { name: lid, group: ymax, type: velocity, velocity: [1, 0] }
  time: steady
  probes:
    - [0.5, 0.1717]
    - [0.1578, 0.5]
    - [0.9092, 0.5]
