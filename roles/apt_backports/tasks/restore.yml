---
- name: Remove the source that we added
  suribench.lab.apt_backports:
    state: restored
