# The Vagrant lab. `make vagrant-up VAGRANT_BOX=NAME` picks a box; see docs/labs.md.

.PHONY: vagrant-up vagrant-down vagrant-images

vagrant-up: .venv/.installed
	$(PLAYBOOK) -i inventory/vagrant playbooks/vagrant_up.yml

vagrant-down: .venv/.installed
	$(PLAYBOOK) -i inventory/vagrant playbooks/vagrant_down.yml

vagrant-images: .venv/.installed
	$(PLAYBOOK) tests/vagrant/images.yml
