# Xiangyu Bu's 2017 study of Suricata's thread models, for a receiver with 16 cores and two NICs; see docs/studies.md.
# The study sent identical copies of its trace, which is `flows: shared`.
obtain:
  snort.log.1425823194: It is among the ISTS 12 captures at https://www.netresec.com/?page=ISTS.
  emerging.rules.tar.gz: Download Emerging Threats Open from https://rules.emergingthreats.net/open/.
repetitions: 6
matrix:
  trace: snort.log.1425823194
  rules: emerging.rules.tar.gz
  base_config: stock
  runmode: [autofp, workers]
  capture_threads: [1, 2, 3, 4, 8, 16]
  worker_threads: [1, 2, 4, 8, 16, 32]
  nics: [1, 2]
  load: [8, 16]
  flows: [shared, distinct]
  profile: none
  include:
    # The two cells that it profiled, and their twins with distinct flows.
    - {profile: cpu, runmode: autofp, capture_threads: 8, worker_threads: 4, nics: 2, load: 8, flows: shared}
    - {profile: cpu, runmode: autofp, capture_threads: 8, worker_threads: 4, nics: 2, load: 8, flows: distinct}
    - {profile: cpu, runmode: workers, capture_threads: 8, nics: 2, load: 8, flows: shared}
    - {profile: cpu, runmode: workers, capture_threads: 8, nics: 2, load: 8, flows: distinct}
