// The frames that wait for one port, so that the other's need not wait behind them. A beat that
// finds it empty passes in the same cycle. The core keeps it from filling, by the lines that it
// reports. If it fills all the same, a frame waits at the input, or is dropped while `sheds_i`.
module nic_port_queue
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_network_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input  logic        valid_i,
    output logic        ready_o,
    input  frame_beat_t beat_i,
    input  logic        sheds_i,

    output logic        valid_o,
    input  logic        ready_i,
    output frame_beat_t beat_o,

    output lines_t request_lines_o,
    output lines_t reply_lines_o,
    output logic   dropped_o
);
  localparam int unsigned Margin = 72;  // the longest frame, and the lag of the counts
  localparam int unsigned OpcodeAt = 8 * (BaseBytes - 12);

  typedef struct packed {
    logic        is_reply;
    frame_beat_t beat;
  } entry_t;

  // ---- Admit or drop whole frames
  logic first_q, roomy_q, dropping_q, is_reply_q, drops, enters, is_reply;

  assign ready_o = !first_q || roomy_q || sheds_i;
  assign drops = first_q ? !roomy_q : dropping_q;
  assign enters = valid_i && !drops;
  assign is_reply = !first_q ? is_reply_q :
      beat_i.data[OpcodeAt+:8] inside {[ReadFirst : AtomicAcknowledge]};

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o) begin
      first_q <= beat_i.last;
      dropping_q <= drops;
      is_reply_q <= is_reply;
    end
    dropped_o <= valid_i && ready_o && first_q && drops && !rst_i;
    if (rst_i) first_q <= 1'b1;
  end

  // ---- Hold them. A beat that was shown in passing and not taken must stay on show, which the RAM
  // is too slow for.
  entry_t shown_q, stored;
  logic shown_valid_q, stored_valid, none_stored, passes, unused_ready, unused_hides;

  assign passes = none_stored && !shown_valid_q;
  assign valid_o = shown_valid_q || stored_valid || (none_stored && enters);
  assign beat_o = shown_valid_q ? shown_q.beat : stored_valid ? stored.beat : beat_i;

  always_ff @(posedge clk_i) begin
    if (passes && enters) shown_q <= {is_reply, beat_i};
    shown_valid_q <= (shown_valid_q || (passes && enters)) && !ready_i && !rst_i;
  end

  nic_deep_fifo #(
      .T(entry_t),
      .Depth(QueueLines)
  ) u_beats (
      .clk_i,
      .rst_i,
      .valid_i(enters && !passes),
      .ready_o(unused_ready),
      .item_i({is_reply, beat_i}),
      .commit_i(1'b1),
      .rollback_i(1'b0),
      .valid_o(stored_valid),
      .ready_i(ready_i && !shown_valid_q),
      .item_o(stored),
      .hides_o(unused_hides),
      .idle_o(none_stored)
  );

  // ---- Count them, a cycle late: 0 is requests, and 1 replies
  logic [1:0] entered_q, left_q;
  logic leaves_reply;

  assign leaves_reply = shown_valid_q ? shown_q.is_reply :
      stored_valid ? stored.is_reply : is_reply;

  always_ff @(posedge clk_i) begin
    entered_q <= 2'(enters) << is_reply;
    left_q <= 2'(valid_o && ready_i) << leaves_reply;
    request_lines_o <= request_lines_o + lines_t'(entered_q[0]) - lines_t'(left_q[0]);
    reply_lines_o <= reply_lines_o + lines_t'(entered_q[1]) - lines_t'(left_q[1]);
    roomy_q <= request_lines_o + reply_lines_o < lines_t'(QueueLines - Margin);
    if (rst_i) {entered_q, left_q, request_lines_o, reply_lines_o} <= '0;
  end

  assign idle_o = passes && left_q == '0 && !dropped_o;
endmodule
