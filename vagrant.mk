# The Vagrant lab. `make vagrant-up VAGRANT_BOX=ubuntu-24.04` picks a box; see docs/labs.md.

.PHONY: vagrant-up vagrant-down vagrant-images

vagrant-up: .venv/.installed
	$(PLAYBOOK) -i inventory/vagrant playbooks/vagrant_up.yml $(BOX_SETTINGS)

vagrant-down: .venv/.installed
	$(PLAYBOOK) -i inventory/vagrant playbooks/vagrant_down.yml

test-vagrant vagrant-images: BOX_SETTINGS = -e @tests/vagrant/box.yml

vagrant-images: .venv/.installed
	$(PLAYBOOK) tests/vagrant/images.yml $(BOX_SETTINGS)
