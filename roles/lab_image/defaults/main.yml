---
lab_image_suite: trixie
lab_image_mirrors: []
lab_image_packages: "{{ __lab_image_host + __lab_image_like_ubuntu[lab_image_suite] | default([]) }}"
lab_image_cache: /var/cache/suribench/images
