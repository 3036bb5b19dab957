// nic_sender never has more than Window packets outstanding on a channel, nor more than Credits in
// use, which bounds its fetching atomics by Replays; and it gives out PSNs one by one. The solver
// picks the channel, and retires outstanding packets whenever it likes.
module prove_window_limit
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic     clk_i,
    input logic     rst_i,
    input setup_t   setup_i,
    input logic     valid_i,
    input packet_t  packet_i,
    input logic     contended_i,
    input logic     paced_i,
    input logic     drained_i,
    input logic     finished_valid_i,
    input queue_t   finished_queue_i,
    input tally_t   finished_i,
    input logic     room_i,
    input logic     has_slot_i,
    input logic     scarce_i,
    input logic     acked_valid_i,
    input channel_t acked_channel_i,
    input acked_t   acked_i,
    input logic     report_ready_i,
    input channel_t pick_i
);
  logic sends, is_open_q = 1'b0, was_command_q;
  numbered_t numbered;
  channel_t pick_q;
  sent_t sent_q;
  acked_t acked_q;

  /* verilator lint_off PINMISSING */
  nic_sender dut (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i,
      .packet_i,
      .contended_i,
      .paced_i,
      .wake_i(1'b0),
      .drained_i,
      .finished_valid_i,
      .finished_queue_i,
      .finished_i,
      .room_i,
      .has_slot_i,
      .scarce_i,
      .numbers_o(sends),
      .numbered_o(numbered),
      .acked_valid_i,
      .acked_channel_i,
      .acked_i,
      .report_ready_i
  );
  /* verilator lint_on PINMISSING */

  psn_t outstanding;
  credit_t in_use;
  channel_t commanded, looked_up;

  assign outstanding = sent_q.next_psn - acked_q.oldest_psn;
  assign in_use = sent_q.spent - acked_q.returned;
  assign looked_up = dut.channel ^ channel_t'(dut.packet_q.notes_twin);
  assign commanded = channel_t'(setup_i.index);

  always_ff @(posedge clk_i) begin
    was_command_q <= setup_i.valid;
    if (sends && numbered.channel == pick_q) begin
      sent_q.next_psn <= sent_q.next_psn + 1'b1;
      sent_q.spent <= sent_q.spent + cost_of(numbered.request);
    end
    if (acked_valid_i && acked_channel_i == pick_q) acked_q <= acked_i;
    if (sets(setup_i, CommandOpenChannel) && (commanded == pick_q || rst_i)) begin
      sent_q  <= sent_from(setup_i);
      acked_q <= acked_from(setup_i);
    end
    if (rst_i) {is_open_q, pick_q} <= {1'b1, pick_i};
  end

  always_comb begin
    // A command keeps the rules of setup_t, and a reset opens the picked channel.
    assume (setup_i.busy || !(setup_i.valid || was_command_q));
    assume (setup_i.valid || !setup_i.clear);
    assume (!rst_i || (sets(setup_i, CommandOpenChannel) && commanded == pick_i));
    assume (!packet_i.notes_twin || packet_i.empty);
    // The retirer rests during a command, and gives back only what is outstanding.
    assume (!(setup_i.busy && acked_valid_i));
    if (acked_valid_i && acked_channel_i == pick_q) begin
      assume (psn_t'(acked_i.oldest_psn - acked_q.oldest_psn) <= outstanding);
      assume (credit_t'(acked_i.returned - acked_q.returned) <= in_use);
    end

    if (is_open_q) begin
      assert (outstanding <= psn_t'(Window));
      assert (in_use <= credit_t'(Credits));
      if (sends && numbered.channel == pick_q) assert (numbered.psn == sent_q.next_psn);
      if (numbered.request.answer == AnswerAtomic) begin
        assert (32'(cost_of(numbered.request)) * Replays >= Credits);
      end

      // What induction needs to know of the inside
      assert (dut.u_sent.entries[pick_q] == sent_q && dut.u_acked.entries[pick_q] == acked_q);
      if (dut.held_q) begin
        assert (dut.u_sent.index_q == looked_up && dut.u_acked.index_q == looked_up);
        assert (!dut.packet_q.notes_twin || dut.packet_q.empty);
      end
    end
  end
endmodule
