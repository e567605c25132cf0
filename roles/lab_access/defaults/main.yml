---
lab_access_user: lab
lab_access_mirrors: []
lab_access_proxy: "{{ __lab_access_mirrors | suribench.lab.web_proxy }}"
lab_access_owner: "{{ lookup('ansible.builtin.pipe', 'id -u') }}"
lab_access_remedy: Choose another folder.
