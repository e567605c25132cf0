---
argument_specs:
  main:
    short_description: Make a lab's private keys and its ssh_config
    description:
      - Run it as root on the controller.
      - C(ssh -F DIR/ssh_config HOST) then reaches each host through the Unix socket C(DIR/HOST/ssh.sock), which the lab provides.
      - The connection also carries apt's requests from the host, to the given mirrors or the proxy only.
    options:
      lab_access_dir: &dir {type: path, required: true, description: The lab's private folder.}
      lab_access_hosts: {type: list, elements: str, required: true, description: The hosts' names.}
      lab_access_mirrors: &mirrors {type: list, elements: str, default: [], description: The C(host:port) that apt may reach.}
      lab_access_proxy: &proxy
        type: str
        description: The URL of an HTTP proxy for apt; by default, what P(suribench.lab.web_proxy#filter) names for the mirrors.
      lab_access_user: &user {type: str, default: lab, description: The account on the hosts.}
      lab_access_owner: &owner {type: str, description: The name or id of who may use the lab; the user who runs Ansible by default.}
  admit:
    short_description: Let the lab's keys into a host's root file system
    description: Adds an account with sudo, the host key and apt's proxy setting to a root file system that is not running.
    options:
      lab_access_dir: *dir
      lab_access_root: {type: path, required: true, description: The root file system.}
      lab_access_mirrors: *mirrors
      lab_access_proxy: *proxy
      lab_access_user: *user
  check:
    short_description: Fail if the lab belongs to another user
    description: Changes nothing. C(main) would hand the lab over, and so cut that user off.
    options:
      lab_access_dir: *dir
      lab_access_owner: *owner
      lab_access_remedy: {type: str, default: Choose another folder., description: The advice that ends the message.}
