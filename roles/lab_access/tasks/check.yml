---
- name: Look at the lab's private folder
  ansible.builtin.stat:
    path: "{{ __lab_access_dir }}"
  register: __lab_access_folder

- name: Refuse another user's lab
  ansible.builtin.fail:
    msg: >-
      The lab with the keys in {{ __lab_access_dir }} belongs to the user
      {{ __lab_access_folder.stat.pw_name | default(__lab_access_folder.stat.uid) }}. {{ lab_access_remedy }}
  when:
    - __lab_access_folder.stat.exists
    - lab_access_owner | string not in [__lab_access_folder.stat.uid | string, __lab_access_folder.stat.pw_name | default('')]
