// Joins the receive buffers of two ports into one stream of packets, in turn, and gives their lines
// in the same order. A change of ports from rest costs a cycle. A port that is held gives at most
// one more packet. After a large read nothing is given until its booking can have held its port.
module nic_receive_merge
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
#(
    parameter int unsigned Depth = 128  // packets that may be ahead of their payloads
) (
    input logic       clk_i,
    input logic       rst_i,
    input logic [1:0] holds_i,

    input  logic      [1:0] valid_i,
    output logic      [1:0] ready_o,
    input  incoming_t       packet_i    [2],
    input  logic      [1:0] line_valid_i,
    output logic      [1:0] line_ready_o,
    input  line_t           line_i      [2],

    output logic      valid_o,
    input  logic      ready_i,
    output incoming_t packet_o,
    output logic      line_valid_o,
    input  logic      line_ready_i,
    output line_t     line_o
);
  // ---- Packets
  logic [$clog2(Depth)-1:0] ahead_q;
  logic [2:0] rest_q;
  logic turn_q, open_q, switches, asks_much;

  assign valid_o  = open_q && valid_i[turn_q];
  assign ready_o  = 2'(open_q && ready_i) << turn_q;
  assign packet_o = packet_i[turn_q];
  // A port that has waited for room keeps its turn.
  assign switches = valid_i[!turn_q] && !holds_i[!turn_q] &&
      (open_q || !valid_i[turn_q] || holds_i[turn_q]);
  assign asks_much = valid_o && packet_o.opcode == ReadRequest &&
      swap32(packet_o.extension.operand[31:0]) >= 512;

  always_ff @(posedge clk_i) begin
    if (!valid_o || ready_i) begin
      turn_q <= turn_q ^ switches;
      // The count is two packets late.
      open_q <= (switches || !holds_i[turn_q]) && 32'(ahead_q) < Depth - 4 && !asks_much &&
          rest_q == '0;
      rest_q <= asks_much ? '1 : rest_q - 3'(rest_q != '0);
    end
    if (rst_i) {turn_q, open_q, rest_q} <= '0;
  end

  // ---- Lines
  typedef struct packed {
    logic       port;
    logic [6:0] more_lines;  // after the first
  } run_t;

  run_t taken_q, next, run_q;
  logic taken_valid_q, next_valid, running_q, run_ends, unused_ready;

  nic_fifo #(
      .T(run_t),
      .Depth(Depth)
  ) u_runs (
      .clk_i,
      .rst_i,
      .valid_i(taken_valid_q),
      .ready_o(unused_ready),
      .item_i (taken_q),
      .valid_o(next_valid),
      .ready_i(run_ends),
      .item_o (next)
  );

  assign line_valid_o = running_q && line_valid_i[run_q.port];
  assign line_ready_o = 2'(running_q && line_ready_i) << run_q.port;
  assign line_o = line_i[run_q.port];
  assign run_ends = !running_q || (line_valid_o && line_ready_i && run_q.more_lines == '0);

  logic began_q;

  always_ff @(posedge clk_i) begin
    taken_valid_q <= valid_o && ready_i && packet_o.payload_bytes != '0;
    taken_q <= '{
        port: turn_q,
        more_lines: 7'((packet_o.payload_bytes + length_t'(packet_o.payload_lane) - 1'b1) >> 6)
    };
    if (line_valid_o && line_ready_i) run_q.more_lines <= run_q.more_lines - 1'b1;
    if (run_ends) {running_q, run_q} <= {next_valid, next};
    began_q <= run_ends && next_valid;
    if (taken_valid_q != began_q) ahead_q <= taken_valid_q ? ahead_q + 1'b1 : ahead_q - 1'b1;
    if (rst_i) {taken_valid_q, running_q, began_q, ahead_q} <= '0;
  end
endmodule
