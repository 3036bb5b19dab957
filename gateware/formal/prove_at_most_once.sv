// Whatever packets arrive, in whatever order and however often, nic_sequencer lets a channel's
// requests take effect strictly in PSN order, each once. Only ActWrite and ActAtomic change memory,
// and prove_replay shows what a duplicate is answered with. The parts of a packed write
// share a PSN, which the last uses up, and unreliable writes promise nothing. The solver picks the
// channel.
module prove_at_most_once
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,
    input logic      valid_i,
    input incoming_t packet_i,
    input logic      more_i,
    input logic      ready_i,
    input channel_t  pick_i
);
  logic valid, is_open_q = 1'b0, was_command_q;
  action_t action;
  channel_t pick_q;

  /* verilator lint_off PINMISSING */
  nic_sequencer dut (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .valid_i,
      .packet_i,
      .more_i,
      .valid_o (valid),
      .ready_i,
      .action_o(action)
  );
  /* verilator lint_on PINMISSING */

  // `next_q` is the first PSN that has not taken effect. A read takes further ones after its own.
  psn_t next_q, further_q, after;
  logic opens, takes_effect;

  assign opens = sets(setup_i, CommandOpenChannel);
  assign takes_effect = valid && action.channel == pick_q && !dut.was_unreliable_q &&
      (action.kind inside {ActWrite, ActAtomic} ||
       (action.kind inside {ActRead, ActAck} && !action.duplicate));
  assign after = takes_effect && !action.silent ? next_q + further_q + 1'b1 : next_q;

  always_ff @(posedge clk_i) begin
    was_command_q <= setup_i.valid;
    if (dut.acts) further_q <= dut.more_psns_q;
    if (ready_i) next_q <= after;
    if (rst_i) {is_open_q, pick_q, next_q} <= {1'b1, pick_i, dut.opened.expected_psn};
  end

  sequence_t stored;
  assign stored = dut.u_states.entries[pick_q];

  always_comb begin
    // A command keeps the rules of setup_t. A reset opens the picked channel, and nothing else
    // does.
    assume (setup_i.busy || !(setup_i.valid || was_command_q));
    assume (setup_i.valid || !setup_i.clear);
    assume (rst_i == (opens && channel_t'(setup_i.index) == (rst_i ? pick_i : pick_q)));

    if (is_open_q) begin
      if (takes_effect) assert (action.psn == next_q && !action.duplicate);
      if (takes_effect && action.kind != ActRead) assert (further_q == '0);

      // What induction needs to know of the inside
      assert (stored.expected_psn == after);
      if (dut.held_q) begin
        assert (dut.u_states.index_q == channel_t'(dut.packet_q.qp));
        assert (dut.is_read || dut.more_psns_q == '0);
        assert (!(dut.is_read && dut.is_mark_q));
      end
    end
  end
endmodule
