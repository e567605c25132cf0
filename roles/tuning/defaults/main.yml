---
tuning_profile: none
tuning_profiles: {}
tuning_mtu: null
tuning_persist: true
