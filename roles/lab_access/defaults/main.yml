---
lab_access_user: lab
lab_access_mirrors: []
lab_access_owner: "{{ lookup('ansible.builtin.pipe', 'id -u') }}"
