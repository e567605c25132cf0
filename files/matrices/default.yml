# The first run: one worker and two, at a rate that they take and at one that they do not.
repetitions: 6
matrix:
  capture_threads: [1, 2]
  pps: [10k, 120k]
  duration: 1.5s
