---
- name: Leave a host alone that another run is measuring
  suribench.lab._claim: {state: checked}

- name: Install Docker, unless the host has one
  suribench.lab.apt_packages:
    names: [python3-requests]
    for_programs: {dockerd: docker.io, docker: docker-cli}
    idle_services: [docker.service, docker.socket, containerd.service]

- name: Gather the images' files
  suribench.lab._images:
    runtime: docker
    images: "{{ docker_runtime_images }}"
  register: __docker_runtime_gathered

- name: Build the images
  community.docker.docker_image:
    docker_host: "{{ __docker_runtime_gathered.socket }}"
    name: "{{ item.tag }}"
    source: build
    build: {path: "{{ item.path }}", pull: false}
  # Check mode gathers none.
  loop: "{{ __docker_runtime_gathered.images | default([]) }}"

- name: Stop the daemon
  suribench.lab._reset: {side: receiver}
  changed_when: false
  when: not ansible_check_mode
