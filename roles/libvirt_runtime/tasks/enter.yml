---
- name: Define the guest
  community.libvirt.virt:
    uri: "{{ libvirt_runtime_prepared.place.uri }}"
    command: define
    xml: "{{ lookup('ansible.builtin.template', 'domain.xml.j2') }}"

- name: Start the guest
  community.libvirt.virt:
    uri: "{{ libvirt_runtime_prepared.place.uri }}"
    name: "{{ libvirt_runtime_prepared.place.name }}"
    state: running
