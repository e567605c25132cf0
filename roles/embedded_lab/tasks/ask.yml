---
# A module would take twice as long, before every sweep.
- name: See whether the host that is cabled last answers
  ansible.builtin.raw: >-
    ssh -F {{ __embedded_lab_access }}/ssh_config -oClearAllForwardings=yes -oConnectTimeout=20 -n
    {{ __embedded_lab_hosts | last | quote }} true
  become: false
  register: __embedded_lab_answer
  check_mode: false
  changed_when: false
  failed_when: false
