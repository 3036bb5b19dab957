// A duplicate atomic never reaches memory: for a replay nic_committer writes nothing and saves
// nothing, and if it answers, it does so from a saved result with the duplicate's own channel and
// PSN.
module prove_replay
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic       clk_i,
    input logic       rst_i,
    input setup_t     setup_i,
    input logic       valid_i,
    input issued_t    issued_i,
    input logic       spoilt_valid_i,
    input spoilt_t    spoilt_i,
    input logic       word_valid_i,
    input read_line_t word_line_i,
    input logic       ready_i
);
  logic valid, was_reset_q = 1'b0;
  write_t write;
  executed_t executed;

  /* verilator lint_off PINMISSING */
  nic_committer dut (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i,
      .issued_i,
      .spoilt_valid_i,
      .spoilt_i,
      .word_valid_i,
      .word_line_i,
      .valid_o(valid),
      .ready_i,
      .write_o(write),
      .executed_o(executed)
  );
  /* verilator lint_on PINMISSING */

  // The entry that the search tried last.
  replay_t tried;
  logic [ReplayBits-1:0] place;
  logic resetting_q = 1'b0;

  assign place = dut.action.replay_index - dut.u_replay.tried_q[ReplayBits-1:0];
  assign tried = dut.u_replay.results[{dut.action.channel, place}];

  always_ff @(posedge clk_i) begin
    resetting_q <= rst_i;
    if (rst_i && resetting_q) was_reset_q <= 1'b1;
  end

  always_comb begin
    if (was_reset_q) begin
      if (valid && dut.action.kind != ActWrite && dut.action.kind != ActAtomic) begin
        assert (!(write.kind inside {WritePayload, WriteWord}) && !dut.u_replay.save_i);
      end
      if (valid && dut.is_replay && executed.replies &&
          executed.reply.opcode == nic_wire_pkg::AtomicAcknowledge) begin
        assert (tried == {executed.reply.psn, executed.reply.value});
      end

      // What induction needs to know of the inside
      if (dut.held_q && dut.is_replay && dut.u_replay.tried_q != '0) begin
        assert (dut.u_replay.result_q == tried);
      end
    end
  end
endmodule
