---
- name: Start the container
  community.docker.docker_container:
    docker_host: "{{ docker_runtime_prepared.place.socket }}"
    name: "{{ docker_runtime_prepared.place.name }}"
    image: "{{ docker_runtime_prepared.image.tag }}"
    pull: never
    recreate: true
    auto_remove: true
    command: [sleep, "{{ docker_runtime_prepared.deadline_s }}"]
    stop_signal: SIGKILL
    network_mode: host
    volumes: "{{ docker_runtime_prepared.place.volumes }}"
    working_dir: "{{ docker_runtime_prepared.place.logs }}"
    capabilities: "{{ ['NET_ADMIN', 'SYS_NICE', 'IPC_LOCK'] + (['SYS_ADMIN', 'SYS_RESOURCE'] if __docker_runtime_loads_bpf else []) }}"
    memory: "{{ docker_runtime_engine.memory_mib ~ 'M' if docker_runtime_engine.memory_mib else omit }}"
    # As on bare metal, the limit leaves the host's swap open.
    memory_swap: "{{ 'unlimited' if docker_runtime_engine.memory_mib else omit }}"
    cpuset_cpus: "{{ docker_runtime_engine.cpus | join(',') if docker_runtime_engine.cpus else omit }}"
  vars:
    __docker_runtime_loads_bpf: "{{ docker_runtime_engine.programs | length > 0 }}"
