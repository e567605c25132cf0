---
# A tuning must not be planned for the kernel or the CPUs of a sweep's cell.
- name: Leave a boot that a sweep asked for
  vars:
    kernel_return_release: "{{ __receiver_host.kernel_args | join(' ') | regex_findall('suribench[.]home=([^ ]+)') | join }}"
  when: kernel_return_release | length > 0 and not __receiver_host.is_container and not ansible_check_mode
  block:
    - name: Boot the host's own kernel and arguments
      ansible.builtin.include_role:
        name: suribench.lab.kernel
        tasks_from: return

    - name: Describe the host again
      ansible.builtin.include_tasks: describe.yml
