// Adds up every bit of RAM that grows with queues, channels or packets in flight, copies included.
package nic_state_pkg;
  import nic_options_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_requester_pkg::*;
  import nic_responder_pkg::*;

  // A work list takes an index and two bits for each member. Fields that only an option uses count
  // even without it.
  localparam int unsigned QueueStateBits = $bits(queue_setup_t) + $bits(queue_state_t) +
      $bits(status_setup_t) + $bits(status_state_t) + 3 * (QueueBits + 2) +
      (HasOrdering ? $bits(epoch_t) + 2 * $bits(tally_t) : 0);
  localparam int unsigned ChannelStateBits = 2 * $bits(membership_t) + 2 * $bits(peer_t) +
      $bits(route_t) + 2 * $bits(sent_t) + 2 * $bits(acked_t) + $bits(retire_state_t) +
      $bits(sequence_t) + $bits(refused_t) + Replays * $bits(replay_t) + Window * $bits(slot_t) +
      3 * (ChannelBits + 2) + 32'(HasPacking) + (HasTwoPorts ? 2 * $bits(path_t) : 0) +
      (HasCongestion ? 1 + $bits(digest_t) + $bits(pace_t) + 2 + ChannelBits + 2 : 0) +
      (HasTwoPorts || HasCongestion ? $bits(backlog_t) + 1 + ChannelBits + 2 : 0);
  // A bench of one module may not use it.
  /* verilator lint_off UNUSEDPARAM */
  localparam int unsigned StateBytes = (Queues * QueueStateBits + Channels * ChannelStateBits +
      Slots * ($bits(request_t) + $bits(slot_t))) / 8;
  /* verilator lint_on UNUSEDPARAM */
endpackage
