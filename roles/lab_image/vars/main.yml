---
__lab_image_recipe: "{{ [lab_image_suite, lab_image_mirrors, lab_image_packages | sort] | to_json | hash('sha1') }}"
__lab_image_root: "{{ lab_image_cache }}/{{ lab_image_suite }}-{{ __lab_image_recipe[:10] }}"
