---
- name: Report the missing filters
  ansible.builtin.debug:
    msg: The eBPF filters would be installed in {{ __suricata_build_filters }}.
  changed_when: true
  when: ansible_check_mode

- name: Compile on the controller
  when: not ansible_check_mode
  delegate_to: localhost
  become: false
  throttle: 1
  vars:
    ansible_become: false
  block:
    - name: Make the cache folder
      ansible.builtin.file:
        path: "{{ __suricata_build_cache }}"
        state: directory
        mode: "0755"

    - name: Fetch a compiler
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - pip
          - install
          - --only-binary=ziglang
          - --target={{ __suricata_build_zig }}
          - ziglang=={{ __suricata_build_zig_version }}
        creates: "{{ __suricata_build_zig }}/ziglang/zig"
      when: __suricata_build_clang | length == 0 and __suricata_build_filters_archive is not file

    - name: Compile the filters
      ansible.builtin.command:
        argv: >-
          {{ ['sh', role_path ~ '/files/ebpf/compile.sh', __suricata_build_filters_archive]
             + (__suricata_build_clang or [__suricata_build_zig ~ '/ziglang/zig', 'clang']) }}
        creates: "{{ __suricata_build_filters_archive }}"

- name: Install on the receiver
  when: not ansible_check_mode
  block:
    - name: Make an empty folder for the filters
      ansible.builtin.file:
        path: "{{ __suricata_build_filters }}"
        state: "{{ item }}"
        mode: "0755"
      loop: [absent, directory]

    - name: Unpack the filters
      ansible.builtin.unarchive:
        src: "{{ __suricata_build_filters_archive }}"
        dest: "{{ __suricata_build_filters }}"
        extra_opts: [--no-same-owner]

    - name: Record their checksums, by which damage shows
      ansible.builtin.shell:
        cmd: sha256sum -- */*.bpf >checksums
        chdir: "{{ __suricata_build_filters }}"
      changed_when: true

    - name: Read the builds with their filters
      ansible.builtin.include_tasks: read.yml
