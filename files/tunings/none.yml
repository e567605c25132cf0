---
# The host as it was found, with the test interfaces quiet and their offloads off.
xdp: none
