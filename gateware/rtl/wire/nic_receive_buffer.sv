// Holds received packets and their payloads until their whole frame has proved good. One that does
// not fit is dropped whole, like a loss on the wire. Waiting instead could deadlock: over loopback
// the packets ahead need the very path that the waiting frame would occupy.
module nic_receive_buffer
  import nic_port_pkg::*;
  import nic_pkg::*;
#(
    parameter int unsigned Packets = 512,
    parameter int unsigned Lines   = 1024
) (
    input logic clk_i,
    input logic rst_i,

    input logic      valid_i,
    input logic      is_payload_i,
    input line_t     data_i,
    input logic      last_i,
    input logic      good_i,
    input incoming_t packet_i,

    output logic      valid_o,
    input  logic      ready_i,
    output incoming_t packet_o,
    output logic      line_valid_o,
    input  logic      line_ready_i,
    output line_t     line_o,

    output logic crowded_o,   // from when it is half full until it is three eighths full
    output logic overflow_o,
    output logic idle_o
);
  logic lines_ready, packets_ready, lost_line, lost_q, ends, keeps;
  logic unused_lines_hide, unused_lines_idle, unused_packets_hide;

  assign lost_line = valid_i && is_payload_i && !lines_ready;
  assign ends = valid_i && last_i;
  assign keeps = ends && good_i && packets_ready && !lost_line && !lost_q;
  assign overflow_o = ends && good_i && !keeps;

  always_ff @(posedge clk_i) lost_q <= (lost_q || lost_line) && !ends && !rst_i;

  nic_deep_fifo #(
      .T(line_t),
      .Depth(Lines)
  ) u_lines (
      .clk_i,
      .rst_i,
      .valid_i(valid_i && is_payload_i),
      .ready_o(lines_ready),
      .item_i(data_i),
      .commit_i(ends),
      .rollback_i(ends && !keeps),
      .valid_o(line_valid_o),
      .ready_i(line_ready_i),
      .item_o(line_o),
      .hides_o(unused_lines_hide),
      .idle_o(unused_lines_idle)
  );

  // Counts of what has been kept, two cycles late.
  logic [$clog2(Lines)+1:0] frame_lines_q, kept_lines_q, lines_q;
  logic [$clog2(Packets)+1:0] packets_q;
  logic kept_q, gave_line_q, gave_packet_q;

  always_ff @(posedge clk_i) begin
    if (valid_i && is_payload_i) frame_lines_q <= frame_lines_q + 1'b1;
    if (ends) frame_lines_q <= '0;
    kept_lines_q <= frame_lines_q + $bits(lines_q)'(is_payload_i);
    kept_q <= keeps;
    gave_line_q <= line_valid_o && line_ready_i;
    gave_packet_q <= valid_o && ready_i;
    lines_q <= lines_q + (kept_q ? kept_lines_q : '0) - $bits(lines_q)'(gave_line_q);
    packets_q <= packets_q + $bits(packets_q)'(kept_q) - $bits(packets_q)'(gave_packet_q);
    if (32'(lines_q) < Lines * 3 / 8 && 32'(packets_q) < Packets * 3 / 8) crowded_o <= 1'b0;
    if (32'(lines_q) >= Lines / 2 || 32'(packets_q) >= Packets / 2) crowded_o <= 1'b1;
    if (rst_i) {frame_lines_q, lines_q, packets_q, kept_q, gave_line_q, gave_packet_q} <= '0;
  end

  // A packet that finds the buffer empty goes round the RAM, which saves a cycle.
  incoming_t first_q, stored;
  logic first_valid_q, stored_valid, none_stored;

  assign idle_o = none_stored && !first_valid_q;
  assign valid_o = first_valid_q || stored_valid;
  assign packet_o = first_valid_q ? first_q : stored;

  always_ff @(posedge clk_i) begin
    if (ends && idle_o) first_q <= packet_i;
    first_valid_q <= (first_valid_q ? !ready_i : keeps && idle_o) && !rst_i;
  end

  nic_deep_fifo #(
      .T(incoming_t),
      .Depth(Packets)
  ) u_packets (
      .clk_i,
      .rst_i,
      .valid_i(keeps && !idle_o),
      .ready_o(packets_ready),
      .item_i(packet_i),
      .commit_i(1'b1),
      .rollback_i(1'b0),
      .valid_o(stored_valid),
      .ready_i(ready_i && !first_valid_q),
      .item_o(stored),
      .hides_o(unused_packets_hide),
      .idle_o(none_stored)
  );
endmodule
