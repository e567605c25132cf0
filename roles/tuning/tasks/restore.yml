---
- name: Return to the saved originals
  suribench.lab.host_tuning:
    state: restored
