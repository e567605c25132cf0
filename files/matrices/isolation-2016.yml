# Xiangyu Bu's 2016 study of Suricata on bare metal, in Docker and in a VM: its 42 cells, with its sample sizes.
# Its receivers had four cores and 4 GB, and ran Suricata 3.0.1 with the rules of 2016-04-14; see docs/studies.md.
obtain:
  bigFlows.pcap: It is among tcpreplay's sample captures at https://tcpreplay.appneta.com/wiki/captures.html.
  snort.log.1425823194: It is among the ISTS 12 captures at https://www.netresec.com/?page=ISTS.
  emerging.rules.tar.gz: Download Emerging Threats Open from https://rules.emergingthreats.net/open/.
matrix:
  rules: emerging.rules.tar.gz
  base_config: stock
  flows: shared
  cpus: 0-3
  swappiness: 5
  reset: reboot
  include:
    - {trace: bigFlows.pcap, load: 1, setup: bare, memory: none, repetitions: 40}
    - {trace: bigFlows.pcap, load: 1, setup: docker, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 1, setup: docker_macvtap, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 1, setup: vm, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 2, setup: bare, memory: none, repetitions: 40}
    - {trace: bigFlows.pcap, load: 2, setup: docker, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 2, setup: docker_macvtap, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 2, setup: vm, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 3, setup: bare, memory: none, repetitions: 40}
    - {trace: bigFlows.pcap, load: 3, setup: docker, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 3, setup: docker_macvtap, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 3, setup: vm, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 4, setup: bare, memory: none, repetitions: 40}
    - {trace: bigFlows.pcap, load: 4, setup: docker, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 4, setup: docker_macvtap, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 4, setup: vm, memory: 2g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 8, setup: bare, memory: none, repetitions: 30}
    - {trace: bigFlows.pcap, load: 8, setup: docker, memory: 2g, repetitions: 25}
    - {trace: bigFlows.pcap, load: 8, setup: docker_macvtap, memory: 2g, repetitions: 25}
    - {trace: bigFlows.pcap, load: 8, setup: vm, memory: 2g, repetitions: 30}
    - {trace: bigFlows.pcap, load: 16, setup: bare, memory: none, repetitions: 10}
    - {trace: bigFlows.pcap, load: 16, setup: docker, memory: 2g, repetitions: 10}
    - {trace: bigFlows.pcap, load: 16, setup: docker_macvtap, memory: 2g, repetitions: 10}
    - {trace: bigFlows.pcap, load: 16, setup: vm, memory: 2g, repetitions: 10}
    - {trace: bigFlows.pcap, load: 4, setup: docker, memory: 1g, repetitions: 30}
    - {trace: bigFlows.pcap, load: 4, setup: docker_macvtap, memory: 1g, repetitions: 30}
    - {trace: bigFlows.pcap, load: 4, setup: vm, memory: 1g, repetitions: 40}
    - {trace: bigFlows.pcap, load: 4, setup: docker, memory: 512m, repetitions: 10}
    - {trace: bigFlows.pcap, load: 4, setup: docker_macvtap, memory: 512m, repetitions: 10}
    - {trace: bigFlows.pcap, load: 4, setup: vm, memory: 512m, repetitions: 30}
    - {trace: snort.log.1425823194, load: 1, setup: bare, memory: none, repetitions: 30}
    - {trace: snort.log.1425823194, load: 1, setup: docker, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 1, setup: docker_macvtap, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 1, setup: vm, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 2, setup: bare, memory: none, repetitions: 30}
    - {trace: snort.log.1425823194, load: 2, setup: docker, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 2, setup: docker_macvtap, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 2, setup: vm, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 4, setup: bare, memory: none, repetitions: 30}
    - {trace: snort.log.1425823194, load: 4, setup: docker, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 4, setup: docker_macvtap, memory: 2g, repetitions: 30}
    - {trace: snort.log.1425823194, load: 4, setup: vm, memory: 2g, repetitions: 30}
