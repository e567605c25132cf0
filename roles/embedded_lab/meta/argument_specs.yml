---
argument_specs:
  main:
    short_description: Start the embedded lab
    description:
      - Boots two bare system containers, C(receiver) and C(sender), joined by veth cables that lead nowhere else.
      - Run it on the controller. It needs sudo only when the lab is not up.
    options: &options
      embedded_lab_name: {type: str, default: embedded, description: Labs of different names are independent.}
  down:
    short_description: Remove the embedded lab
    description: Ends the containers and deletes their files and keys. The cached image stays.
    options: *options
