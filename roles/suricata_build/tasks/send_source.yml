---
- name: Get the source on the controller
  delegate_to: localhost
  become: false
  throttle: 1
  vars:
    ansible_become: false
    __suricata_build_is_url: "{{ '://' in __suricata_build_source.value.tarball }}"
    __suricata_build_file: >-
      {{ [inventory_dir | default('.', true), '.'] | product([__suricata_build_source.value.tarball | expanduser])
         | map('path_join') | map('realpath') | select('file') }}
  block:
    - name: Refuse a tarball that is not there
      ansible.builtin.fail:
        msg: >-
          The build {{ __suricata_build_item.name }} needs {{ __suricata_build_source.value.tarball }}, which is not on the
          controller. Give a URL, an absolute path, or a path relative to the inventory.
      when: not __suricata_build_is_url and __suricata_build_file | length == 0

    - name: Make the folder for tarballs
      ansible.builtin.file:
        path: "{{ __suricata_build_downloads }}"
        state: directory
        mode: "0755"

    - name: Put the tarball in the cache
      block:
        - name: Fetch and check the source of {{ __suricata_build_source.key }}
          ansible.builtin.get_url:
            url: >-
              {{ __suricata_build_source.value.tarball if __suricata_build_is_url
                 else 'file://' ~ __suricata_build_file[0] | urlencode }}
            checksum: "{{ __suricata_build_source.value.checksum }}"
            dest: "{{ __suricata_build_downloads }}/{{ __suricata_build_source.value.checksum | replace(':', '-') }}"
            mode: "0644"
            timeout: 60
          register: __suricata_build_download
      rescue:
        - name: Refuse a tarball that cannot be had
          ansible.builtin.fail:
            msg: >-
              The build {{ __suricata_build_item.name }} cannot use {{ __suricata_build_source.value.tarball }}:
              {{ ansible_failed_result.msg }} Correct its `checksum`, or fetch the file yourself and give its path as
              `tarball` in {{ 'suricata_builds' if __suricata_build_source.key == 'suricata' else 'suricata_build_libraries' }}.

- name: Send the source of {{ __suricata_build_source.key }}
  ansible.builtin.copy:
    src: "{{ __suricata_build_download.dest }}"
    dest: "{{ __suricata_build_work }}/{{ __suricata_build_source.key }}.tar"
    mode: "0644"
