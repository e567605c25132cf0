"""What a sweep or a restore must put back on the Vagrant lab's receiver."""

KEY = "ethtool -x rx0 | grep -A1 'hash key' | tail -1"
STATE = {
    "kernel": "uname -r",
    "command line": "xargs -n 1 </proc/cmdline",
    "next boot": "cat /boot/grub/custom.cfg /boot/grub/grubenv 2>/dev/null | grep suribench",
    "link": "cat /sys/class/net/rx0/flags /proc/sys/net/ipv6/conf/rx0/disable_ipv6; ls /sys/class/net/rx0/queues",
    "xdp": "ip link show rx0 | grep -o xdp",
    "swappiness": "cat /proc/sys/vm/swappiness",
}


def describe(lab):
    answers = lab.ssh(lab.receiver, "; echo @; ".join(STATE.values())).split("@")
    return {name: answer.split() for name, answer in zip(STATE, answers, strict=True)}
