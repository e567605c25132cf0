# The guests of the Vagrant lab. `make vagrant-up` runs this file in the lab's container, beside its
# settings and with the management network and the cable's taps in place. See docs/labs.md.

require "json"

settings = File.join(__dir__, "lab.json")
abort "Start this lab with `make vagrant-up`. docs/labs.md shows how to run other Vagrant commands." unless File.exist?(settings)
lab = JSON.parse(File.read(settings))

# vagrant-libvirt cannot ask for RSS, so the test NIC goes straight onto QEMU's command line.
def test_nic(guest)
  tap = "tap,id=cable,ifname=#{guest['interface']},script=no,downscript=no"
  nic = "virtio-net-pci,netdev=cable,addr=0x10,romfile=,rx_queue_size=1024,mac=#{guest['test_mac']}"
  # XDP in driver mode needs a NIC that does not merge segments for the guest.
  nic += ",guest_tso4=off,guest_tso6=off,guest_ecn=off,guest_ufo=off,guest_uso4=off,guest_uso6=off"
  if guest["queues"] > 1
    tap += ",queues=#{guest['queues']}"
    # Without hash reports, QEMU steers frames on the tap, by eBPF. With them it steers in its own code,
    # and a receive queue that fills up stalls the link for good.
    nic += ",mq=on,rss=on,hash=off,vectors=#{2 * guest['queues'] + 2}"
  end
  ["-netdev", tap, "-device", nic]
end

Vagrant.configure("2") do |config|
  config.vm.box = lab["box"]
  config.vm.box_check_update = false
  config.vm.boot_timeout = 900
  config.vm.allow_fstab_modification = false
  config.vm.synced_folder ".", "/vagrant", disabled: true

  # Vagrant's well-known key opens a new guest once; the provisioner then admits the lab's key alone.
  config.ssh.insert_key = false
  config.ssh.private_key_path = ["access/client_key", Vagrant.source_root.join("keys/vagrant").to_s]

  lab["guests"].each do |name, guest|
    config.vm.define name do |machine|
      machine.vm.provision "file", source: "#{name}.tar", destination: "/tmp/lab.tar"
      machine.vm.provision "shell", path: "join-lab", args: ["/tmp/lab.tar"]

      machine.vm.provider :libvirt do |libvirt|
        libvirt.default_prefix = ""
        libvirt.cpus = guest["cpus"]
        libvirt.cputopology sockets: 1, cores: guest["cpus"], threads: 1
        libvirt.memory = guest["memory"]
        if lab["kvm"]
          libvirt.cpu_mode = "host-passthrough"
        else
          libvirt.driver = "qemu"
          # Enough for Hyperscan, and without AVX, which is slow to emulate.
          libvirt.cpu_mode = "custom"
          libvirt.cpu_model = "Nehalem"
        end

        # Cloud images come with a few gigabytes, and grow into this.
        libvirt.machine_virtual_size = 20
        # The disks end with the lab, so nothing need wait for a flush.
        libvirt.disk_driver cache: "unsafe"
        libvirt.graphics_type = "none"
        libvirt.video_type = "none"
        libvirt.usb_controller model: "none"
        libvirt.memballoon_enabled = false
        libvirt.random model: "random"
        libvirt.serial type: "file", source: { path: "/var/log/libvirt/#{name}-console.log" }

        libvirt.management_network_name = "management"
        libvirt.management_network_address = lab["management_network"]
        libvirt.management_network_mode = "open"
        libvirt.management_network_mac = guest["management_mac"]
        libvirt.management_network_keep = true
        test_nic(guest).each { |argument| libvirt.qemuargs value: argument }
      end
    end
  end
end
