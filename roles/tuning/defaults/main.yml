---
tuning_profile: none
tuning_profiles: {}
tuning_host: {}
tuning_mtu: null
tuning_sends: false
tuning_persist: true
