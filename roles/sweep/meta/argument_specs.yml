---
argument_specs:
  plan:
    short_description: Check a matrix, prepare its inputs and name the sweep's hosts
    description:
      - The first of the stages C(plan), C(clear), C(stage), C(open), C(main) and C(finish), which C(playbooks/sweep.yml) puts in order.
        A playbook of yours can copy that, or import C(suribench.lab.sweep).
      - Runs on localhost, touches no host, and makes the groups C(sweep_receivers) and C(sweep_senders).
    options:
      sweep_matrix: {type: str, description: A matrix file or name; C(matrix) or else V(default) by default.}
      sweep_results: {type: str, description: The results folder; C(results) by default.}
      sweep_receiver: {type: list, elements: str, default: [], description: The receivers to use; all by default.}
      sweep_search: {type: bool, default: false, description: Whether C(sweep_campaign) is V(search) by default.}
      sweep_campaign: {type: str, description: "What chooses the trials: V(sweep), V(search) or V(rdtsc)."}
      sweep_cache: {type: path, description: Where the controller keeps prepared traces and rules.}
  clear:
    short_description: Claim the hosts, and end what an interrupted sweep left
    description: Runs on C(sweep_receivers) and C(sweep_senders), and makes the group C(sweep_ready).
    options:
      sweep_take_over: {type: bool, default: false, description: Whether to displace a run on another controller.}
  stage:
    short_description: Fit the cells to the hosts, copy their files and prove the cables
    description: Runs on the same hosts, after the roles C(receiver) and C(sender).
    options:
      allow_reboot: {type: bool, description: Whether the receiver may be rebooted; false by default.}
      shared_machine: {type: bool, description: Whether the hosts are guests of one machine; false by default.}
  open:
    short_description: Open the results folder, and fetch what an earlier run left on the hosts
    description: Runs once, under the strategy C(linear).
    options:
      sweep_results_root: {type: str, default: results, description: Where a sweep without C(results) makes its folder.}
      sweep_attempts: {type: int, default: 3, description: How often one run tries a repetition.}
      sweep_busy_timeout_s: {type: float, default: 60, description: A run ends once all its trials have been disturbed for this long.}
  main:
    short_description: Run the trials that the campaign asks for
    description: Runs on the receivers, after the stage C(open), in a play of its own, whose strategy is C(free) for several pairs.
    options:
      sweep_sender_cpus:
        type: list
        elements: int
        default: []
        description: The replays' cores. By default, they are all but the first, and whole cores near the NIC come first.
      sweep_unaccounted_tolerance: {type: float, default: 0.0001, description: The share of the packets sent whose fate may be unknown.}
      sweep_drain_tolerance_s: {type: float, default: 0.05, description: A drain up to this long is never a backlog.}
      sweep_lost_time_tolerance: {type: float, default: 0.05, description: The share of a trial's time that other work and pauses may take.}
      sweep_sample_s: {type: float, default: 1, description: The monitor's interval.}
      sweep_start_timeout_s: {type: float, default: 600, description: The deadline for the engine to be capturing.}
      sweep_drain_timeout_s: {type: float, default: 120, description: The deadline for the ring to drain.}
      sweep_stop_timeout_s: {type: float, default: 60, description: The deadline for the engine to end.}
      sweep_stall_timeout_s: {type: float, default: 5, description: An engine that uses no CPU for this long while awaited has hung.}
  finish:
    short_description: Release the hosts, put the receivers back on their own tuning, and summarize
    description: Runs on all the sweep's hosts.
  search:
    short_description: The stages C(open) and C(main) in one, for a single receiver
  rdtsc:
    short_description: The stages from C(open) on in one, for the clock test on the receivers
