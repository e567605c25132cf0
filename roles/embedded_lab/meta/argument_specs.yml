---
argument_specs:
  main:
    short_description: Start the embedded lab
    description:
      - Boots a bare system container for each host, joined by veth cables that lead nowhere else.
      - Run it on the controller. It needs sudo only when the lab is not up.
      - Of two runs at once, the second waits for the first. Another user's lab is refused.
    options: &options
      embedded_lab_name: {type: str, default: embedded, description: Labs of different names are independent.}
      embedded_lab_cables:
        type: list
        elements: dict
        description: As P(suribench.lab.cables#filter) gives them; by default two between C(sender) and C(receiver).
  down:
    short_description: Remove the embedded lab
    description: Ends the containers and deletes their files and keys. The cached image stays.
    options: *options
